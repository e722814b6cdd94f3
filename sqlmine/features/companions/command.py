"""The `companions` command."""

from sqlmine.commands.builders import build_source_command
from sqlmine.features.companions.steps import CompanionOptions, companions

companions_command = build_source_command(
    "companions",
    companions,
    CompanionOptions,
    """List what is bought together with each item.

    \b
    Example:
      sqlmine companions orders.csv --tid order_id --item product --top 5 --output companions.csv
    """,
)
