"""Pushes item constraints into the passes, by mining only the transactions that contain an anchor item."""

from dataclasses import replace
from typing import Any

from sqlmine.extensions.context import MiningContext
from sqlmine.mining.frequent_itemsets import FrequentItemsets
from sqlmine.mining.item_counts import ItemCounts, count_item_rows
from sqlmine.options.groups import ConstraintOptions
from sqlmine.pattern_counting import count_patterns


def _get_anchors(options: ConstraintOptions) -> tuple[Any, ...]:
    """Return items of which every result row contains at least one."""
    contains = options.contains or options.consequent_contains or options.antecedent_contains
    return contains or options.consequent_only or options.antecedent_only or ()


def needs_recount(context: MiningContext) -> bool:
    """Rules and generators also need the full counts of the subsets without an anchor.

    With a threshold, all transactions are retained, restricted to the items that are frequent together with an
    anchor. Without a threshold that restriction removes nothing, so those subsets are recounted after mining.
    """
    return bool(_get_anchors(context.options)) and context.needs_subsets and not context.options.has_threshold


def restrict_item_counts(context: MiningContext, item_counts: ItemCounts) -> ItemCounts:
    workspace = context.workspace
    if not _get_anchors(context.options):
        return item_counts
    select = workspace.render_template(
        "extensions/anchors/anchored_transactions",
        transaction_items=item_counts.rows,
        basket=item_counts.get_basket_columns(),
        has_anchor=context.predicates.build_membership(_get_anchors(context.options)),
        same_basket=item_counts.build_join_condition(item_counts.get_basket_columns("l"), "a"),
    )
    if not (context.needs_subsets and context.options.has_threshold):
        table = workspace.store_table("anchored_transactions", select).name
        return replace(
            item_counts, rows=table, item_counts=count_item_rows(workspace, item_counts.transaction_items, table)
        )
    cooccurring_counts = workspace.render_template(
        "extensions/anchors/cooccurring_counts",
        counts=item_counts.item_counts,
        anchored_counts=count_item_rows(workspace, item_counts.transaction_items, select),
        groups=item_counts.groups,
    )
    return replace(item_counts, item_counts=workspace.store_table("cooccurring_counts", cooccurring_counts))


def recount_unanchored_itemsets(context: MiningContext, frequent: FrequentItemsets) -> FrequentItemsets:
    workspace = context.workspace
    itemsets = workspace.store_table("anchored_itemsets", frequent.select)
    has_anchor = context.predicates.build_contains_any("itemset", _get_anchors(context.options))
    unanchored = "SELECT $per, itemset AS items, length, n FROM $itemsets AS i WHERE NOT $has_anchor"
    patterns = workspace.store_table(
        "patterns",
        workspace.render_sql(unanchored, per=frequent.get_group_columns(), itemsets=itemsets, has_anchor=has_anchor),
        numbered=True,
    )
    select = workspace.render_template(
        "extensions/anchors/full_counts",
        per=frequent.get_group_columns(),
        itemsets=itemsets,
        has_anchor=has_anchor,
        patterns=patterns,
        counts=count_patterns(workspace, context.transaction_items, patterns),
    )
    return replace(frequent, select=select)
