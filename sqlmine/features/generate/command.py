"""The `generate` command."""

from typing import Any

import click

from sqlmine.commands.output import print_message
from sqlmine.commands.parameters import INTO_OPTION, OUTPUT_OPTION, REPLACE_OPTION, GroupedCommand, GroupedOption
from sqlmine.errors import InputError
from sqlmine.features.generate.generator import generate

_PARAMETERS = [
    click.Argument(["name"]),
    GroupedOption("--seed", group="Data", default=0, help="The random seed. Default: 0."),
    GroupedOption("--n-items", group="Data", default=1000, metavar="N", help="The number of items. Default: 1000."),
    GroupedOption(
        "--n-patterns", group="Data", default=2000, metavar="L", help="The number of patterns. Default: 2000."
    ),
    OUTPUT_OPTION,
    GroupedOption("--db", metavar="DATABASE", help="The database for --into."),
    INTO_OPTION,
    REPLACE_OPTION,
]


@click.command("generate", cls=GroupedCommand, params=_PARAMETERS)
def generate_command(db: str | None, **arguments: Any) -> None:
    """Generate synthetic baskets (Agrawal and Srikant).

    NAME such as T10.I4.D100K means 100,000 baskets of mean size 10, from patterns of mean size 4.

    \b
    Example:
      sqlmine generate T10.I4.D100K --seed 1 --output t10.parquet
    """
    target = arguments["output"] or arguments["into"]
    if not target:
        raise InputError("Pass --output FILE, or --db and --into TABLE.")
    generate(con=db, **arguments)
    print_message(f"Wrote {target}.")
