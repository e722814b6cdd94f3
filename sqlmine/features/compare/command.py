"""The `compare` command."""

import click

from sqlmine.commands.builders import build_method_command
from sqlmine.features.compare.steps import CompareOptions

compare_command = build_method_command(
    "compare",
    CompareOptions,
    click.Argument(["source"], required=False),
    """Test which itemsets or rules differ between the groups that they were mined --per.

    SOURCE is the original source. It is required unless that was a table of --db.

    \b
    Example:
      sqlmine compare analytics.store_rules --db warehouse.duckdb --max-p 0.01
    """,
)
