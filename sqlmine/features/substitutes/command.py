"""The `substitutes` command."""

from sqlmine.commands.builders import build_source_command
from sqlmine.features.substitutes.steps import SubstituteOptions, substitutes

substitutes_command = build_source_command(
    "substitutes",
    substitutes,
    SubstituteOptions,
    """List what customers buy instead of each item.

    \b
    Example:
      sqlmine substitutes orders.csv --tid order_id --item product --customer customer_id --top 3
    """,
)
