"""The `filter` command, which calls `Result.filter` and then `Result.head`."""

from contextlib import ExitStack
from typing import Any

import click

from sqlmine.commands.builders import require_database
from sqlmine.commands.output import OutputTarget
from sqlmine.commands.parameters import (
    DB_OPTION,
    RESULT_OPTIONS,
    GroupedCommand,
    GroupedOption,
    build_options,
    drop_unset,
)
from sqlmine.options import Options
from sqlmine.results.filter_predicates import FilterOptions
from sqlmine.results.loading import load

_PARAMETERS = [
    click.Argument(["saved"]),
    DB_OPTION,
    *build_options(FilterOptions),
    GroupedOption("--head", type=click.IntRange(min=1), metavar="N", help="Keep the first N rows that pass."),
    GroupedOption("--by", metavar="NAME", help="Sort by this numeric column, best first, before --head."),
    *RESULT_OPTIONS,
]


@click.command("filter", cls=GroupedCommand, params=_PARAMETERS, common_names=FilterOptions.common_arguments)
def filter_command(saved: str, db: str | None, head: int | None, by: str | None, **arguments: Any) -> None:
    """Select rows of a saved result, without reading its source.

    \b
    Example:
      sqlmine filter analytics.basket_rules --db warehouse.duckdb --contains jam --head 10 --by lift
    """
    target = OutputTarget(db, arguments)
    with ExitStack() as cleanup:
        result = cleanup.enter_context(load(saved, target.connect(require_database(db), Options())))
        if constraints := drop_unset(arguments):
            result = cleanup.enter_context(result.filter(**constraints))
        if head or by:
            result = cleanup.enter_context(result.head(head or len(result) or 1, by))
        target.write_result(result)
