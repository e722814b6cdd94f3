"""The `describe` command."""

from typing import Any

import click

from sqlmine.commands.parameters import DB_OPTION, GroupedCommand, build_options, drop_unset
from sqlmine.execution.run import connect_engine
from sqlmine.features.transactions.steps import TransactionOptions, Transactions


def describe_source(source: str, db: str | None, **arguments: Any) -> None:
    """Show a source's baskets, basket sizes and commonest items.

    SOURCE is a file or glob, or with --db a table, view or SELECT. Use this command to check that
    the source is read as you intend, and to choose a minimum support.

    \b
    Examples:
      sqlmine describe orders.csv --tid order_id --item product
      sqlmine describe order_lines --db shop.duckdb --tid order_id --item sku --labels name
    """
    arguments = drop_unset(arguments)
    engine = connect_engine(db, None, TransactionOptions.parse_arguments(arguments), read_only=True)
    with Transactions(source, engine, **arguments) as transactions:
        click.echo(transactions.summary)


describe_command = GroupedCommand(
    "describe",
    callback=describe_source,
    params=[click.Argument(["source"]), DB_OPTION, *build_options(TransactionOptions)],
    help=describe_source.__doc__,
    common_names=TransactionOptions.common_arguments,
)
