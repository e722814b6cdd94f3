"""The `report` command."""

from pathlib import Path

import click

from sqlmine.commands.builders import require_database
from sqlmine.commands.output import print_message
from sqlmine.commands.parameters import DB_OPTION, GroupedCommand, GroupedOption
from sqlmine.execution.run import connect_engine
from sqlmine.options import Options
from sqlmine.results.loading import load
from sqlmine.results.result import REPORT_ROW_LIMIT

_LIMIT_HELP = f"Above this row count, keep the top rows by each measure. Default: {REPORT_ROW_LIMIT}."
_PARAMETERS = [
    click.Argument(["saved"]),
    DB_OPTION,
    GroupedOption("--output", "-o", required=True, type=click.Path(path_type=Path), help="The HTML file to write."),
    GroupedOption("--limit", default=REPORT_ROW_LIMIT, metavar="N", help=_LIMIT_HELP),
]


@click.command("report", cls=GroupedCommand, params=_PARAMETERS)
def report_command(saved: str, db: str | None, output: Path, limit: int) -> None:
    """Write a self-contained HTML report of a saved result.

    \b
    Example:
      sqlmine report analytics.basket_rules --db warehouse.duckdb --output report.html
    """
    with load(saved, connect_engine(require_database(db), None, Options(), read_only=True)) as result:
        result.report(output, limit)
    print_message(f"Wrote {output}.")
