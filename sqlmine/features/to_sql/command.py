"""The `sql` command."""

from typing import Any

import click

from sqlmine.commands.parameters import GroupedCommand, build_options, drop_unset
from sqlmine.features.to_sql.steps import QueryOptions, to_sql


@click.command(
    "sql", cls=GroupedCommand, params=build_options(QueryOptions), common_names=QueryOptions.common_arguments
)
@click.argument("table")
def sql_command(**arguments: Any) -> None:
    """Print one plain SELECT that mines TABLE, for a view, a dbt model or a scheduler.

    It needs no Python, no arrays and no temp tables. Its rules have one item as the consequent.

    \b
    Example:
      sqlmine sql sales.order_lines --dialect snowflake --tid order_id --item product --min-support 1%
    """
    click.echo(to_sql(**drop_unset(arguments)))
