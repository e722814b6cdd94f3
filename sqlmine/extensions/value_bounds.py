"""Branch-and-bound for `top` by `value`: seed rows give a lower bound, which prunes rows by their upper bounds."""

from dataclasses import replace
from functools import partial

from sqlmine.extensions.context import MiningContext
from sqlmine.extensions.pattern_column import add_pattern_column, select_grouped_items
from sqlmine.mining import Level
from sqlmine.pattern_counting import sum_values
from sqlmine.sources.transaction_items import match_groups
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Sql, Table

#: The number of seed rows, whose exact values are computed first, per result row.
SEEDS_PER_RESULT = 20
#: Pruning is faster only if the ratio of rows to seed rows exceeds this value.
MIN_PRUNING_RATIO = 10


def should_prune(rows: int, top: int, groups: int) -> bool:
    return rows > top * SEEDS_PER_RESULT * MIN_PRUNING_RATIO * groups


def select_top_k_candidates(context: MiningContext, rows: Table, top: int, has_repeats: bool = True) -> Table:
    """Return the subset of `rows` that can be in the top k of their group."""
    workspace, seed_count = context.workspace, top * SEEDS_PER_RESULT
    columns = [
        workspace.engine.quote.quote_name("r", column.name) for column in workspace.engine.get_columns(rows.name)
    ]
    bounded = _add_upper_bounds(context, rows, columns, has_repeats)
    # One outlier value raises the bound of every row with its item, so the most frequent rows are also seeds.
    most_frequent = context.select_top_rows(rows.name, Sql("count"), ["itemset_key"], seed_count)
    highest_bound = context.select_top_rows(bounded, Sql("upper_bound"), ["itemset_key"], seed_count)
    seeds = workspace.materialize_template(
        "extensions/value_bounds/seeds", columns=columns, most_frequent=most_frequent, highest_bound=highest_bound
    )
    return workspace.materialize_template(
        "extensions/value_bounds/top_k_candidates",
        columns=columns,
        bounded=bounded,
        seed_values=workspace.store_table("seed_values", add_pattern_column(context, seeds, "value", sum_values)),
        per=context.get_group_columns(),
        top=top,
        same_group=match_groups(context.per_names, "r", "cutoff"),
    )


def prune_levels(context: MiningContext, levels: list[Level], items: Table, groups: Table, top: int) -> list[Level]:
    """Prune the itemsets while their items are encoded, because decoding millions of rows is slower."""
    workspace, transaction_items = context.workspace, context.transaction_items
    # A row with perfect extensions represents several itemsets, and level 1 is small.
    prunable_levels = [
        level for level in levels if level.k >= max(context.options.effective_min_length, 2) and not level.skips_implied
    ]
    row_count = sum(level.table.rows for level in prunable_levels)
    if not should_prune(row_count, top, groups.rows):
        return levels
    rows = syntax.build_union(
        workspace.render_template(
            "extensions/value_bounds/encoded_itemsets",
            level=level.table,
            k=level.k,
            codes=syntax.get_items(level.k),
            per=context.get_group_columns(),
            groups=groups,
        )
        for level in prunable_levels
    )
    encoded_items = workspace.render_template(
        "extensions/value_bounds/encoded_transactions",
        columns=transaction_items.get_non_item_columns("l"),
        transaction_items=select_grouped_items(context),
        items=items,
        groups=groups,
        same_group=match_groups(context.per_names, "l", "i"),
    )
    encoded_context = context.replace_transaction_items(replace(transaction_items, select=encoded_items))
    (repeated_count,) = workspace.fetch_integers(
        "extensions/value_bounds/repeated_item_count", items=items, frequent_items=levels[0].table
    )
    candidates = select_top_k_candidates(encoded_context, Table(rows, row_count), top, has_repeats=repeated_count > 0)
    filter_level = partial(
        workspace.materialize_template, "extensions/value_bounds/filter_level", candidates=candidates
    )
    return [
        replace(level, table=filter_level(level=level.table, k=level.k)) if level in prunable_levels else level
        for level in levels
    ]


def _add_upper_bounds(context: MiningContext, rows: Table, columns: list[Sql], has_repeats: bool) -> Sql:
    workspace, transaction_items = context.workspace, context.transaction_items
    row_gains = workspace.render_template(
        "extensions/value_bounds/row_gains",
        transaction_items=select_grouped_items(context),
        has_tid=transaction_items.has_tid,
    )
    if has_repeats:
        row_gains = workspace.render_template(
            "extensions/value_bounds/transaction_gains",
            per=context.get_group_columns(),
            gains=row_gains,
            tids=transaction_items.get_tid_columns(),
        )
    gains = workspace.materialize_template(
        "extensions/value_bounds/item_gains", gains=row_gains, per=context.get_group_columns()
    )
    bounded = rows.name
    for item_index in range(1, workspace.fetch_one("SELECT max(length) FROM $rows AS r", rows=rows)[0] + 1):
        bounded = workspace.render_template(
            "extensions/value_bounds/upper_bounds",
            columns=columns,
            partial_bound=Sql("r.upper_bound") if item_index > 1 else 0,
            rows=bounded,
            gains=gains,
            items=context.full_itemset,
            item_index=item_index,
            same_group=match_groups(context.per_names, "g", "r"),
        )
    return bounded
