"""The `itemsets` and `rules` commands."""

from sqlmine.commands.builders import build_source_command
from sqlmine.features.patterns.api import association_rules, frequent_itemsets
from sqlmine.options import ItemsetOptions, RuleOptions

itemsets_command = build_source_command(
    "itemsets",
    frequent_itemsets,
    ItemsetOptions,
    """Find frequent itemsets.

    SOURCE is a file or glob, or with --db a table, view or SELECT. An itemset's count is the number
    of baskets that contain all of its items, and its support is their fraction of all baskets.

    \b
    Examples:
      sqlmine itemsets baskets.dat --min-count 50 --output itemsets.parquet
      sqlmine itemsets orders.csv --tid order_id --item product --top 20 --contains milk
    """,
)

rules_command = build_source_command(
    "rules",
    association_rules,
    RuleOptions,
    """Find rules such as {bread, butter} → {milk}.

    SOURCE is a file or glob, or with --db a table, view or SELECT. Support is the fraction of baskets
    with both sides. Confidence is the fraction of baskets with the antecedent that also contain the
    consequent. Lift is the confidence divided by the consequent's support.

    \b
    Examples:
      sqlmine rules orders.csv --tid order_id --item product --min-support 1%
      sqlmine rules sales.order_lines --db warehouse.duckdb --tid order_id --item product \\
          --min-support 1% --min-confidence 0.5 --into analytics.basket_rules
    """,
)
