"""Adds a column that aggregates the supporting transactions of each row, for `customer` and `value`."""

from collections.abc import Callable

from sqlmine.extensions.context import MiningContext
from sqlmine.sources.transaction_items import TransactionItems, match_groups
from sqlmine.templates.fragments import Sql, Table
from sqlmine.workspace import Workspace


def add_pattern_column(
    context: MiningContext, rows: Table, name: str, aggregate: Callable[[Workspace, TransactionItems, Table], Table]
) -> Sql:
    """Return `rows` with the column `name`, which `aggregate` computes for each pattern."""
    workspace = context.workspace
    workspace.progress.set_status(f"finding the {name.replace('_', ' ')} of {context.kind.format_count(rows.rows)}")
    itemsets = workspace.render_template(
        "extensions/pattern_column/distinct_itemsets",
        rows=rows,
        per=context.get_group_columns(),
        items=context.full_itemset,
    )
    patterns = workspace.store_table("patterns", itemsets, numbered=True)
    return workspace.render_template(
        "extensions/pattern_column/join_aggregate",
        rows=rows,
        patterns=patterns,
        aggregates=aggregate(workspace, context.transaction_items, patterns),
        column=Sql(f"f.{name}"),
        same_group=match_groups(context.per_names, "p", "r"),
    )


def select_grouped_items(context: MiningContext) -> Sql:
    """Select the transaction items, with a constant `per1` if there are no groups."""
    rows = context.transaction_items.select
    return rows if context.per_names else context.workspace.render_sql("SELECT 0 AS per1, * FROM $rows AS l", rows=rows)
