"""The `recount` command."""

from dataclasses import dataclass

import click

from sqlmine.commands.builders import build_method_command
from sqlmine.features.recount.steps import RecountOptions
from sqlmine.features.sequential_rules.visit_options import VisitOptions
from sqlmine.options import SELECTION, declare_option
from sqlmine.options.checks import Choice


@dataclass(frozen=True)
class _CommandOptions(VisitOptions, RecountOptions):
    """The options for any kind of saved result. Its `.recount()` validates them."""

    adjust: str | None = declare_option(
        SELECTION,
        Choice(("basket_size", "visit_order")),
        "Add expected_count and adjusted_lift: basket_size for rules, visit_order for sequential rules.",
    )


recount_command = build_method_command(
    "recount",
    _CommandOptions,
    click.Argument(["source"], required=False),
    """Count saved itemsets, rules or sequential rules in SOURCE, or in their own table under --where.

    \b
    Example:
      sqlmine recount analytics.spring_rules --db warehouse.duckdb --where "day >= '2026-06-01'"
    """,
)
