"""Mines the frequent itemsets of a context, in several top-k rounds if `top` determines the threshold."""

import time
from collections import Counter
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

from sqlmine.errors import LimitError
from sqlmine.execution import patterns
from sqlmine.extensions.anchors import needs_recount, recount_unanchored_itemsets
from sqlmine.extensions.base import CandidateGenerator, LevelFilter
from sqlmine.extensions.context import MinedItemsets, MiningContext
from sqlmine.extensions.customers import Customers
from sqlmine.extensions.top import TopKRound, can_raise_threshold
from sqlmine.extensions.value import Value
from sqlmine.mining import Baskets, ItemCounts, Pass, count_items, encode_baskets
from sqlmine.mining.decoding import decode_itemsets
from sqlmine.mining.frequent_itemsets import FrequentItemsets
from sqlmine.mining.miner import LevelFilterFunction, Miner, OutputModel
from sqlmine.mining.sampling import sample_by_fraction
from sqlmine.options import Options
from sqlmine.templates.fragments import TRUE, Sql, Table
from sqlmine.workspace.budget import ITEMSET_ERROR_HINT

# With a threshold this low, nearly every subset of a basket is frequent.
_LOW_MIN_COUNT = 2
# From this many source rows, a pilot on 1 / `_PILOT_DIVISOR` of the baskets estimates the top-k search depth.
_PILOT_MIN_ROWS, _PILOT_DIVISOR = 4_000_000, 16


def find_rows(context: MiningContext) -> tuple[MiningContext, Sql]:
    """Return the itemsets or rules that pass all filters. With `top`, they are a superset of the top-k rows."""
    if can_raise_threshold(context):
        existing_tables = context.workspace.get_table_names()
        try:
            _, mined_context, rows = _run_rounds(_create_first_round(context))
            return mined_context, rows.name
        except LimitError:
            if not context.options.has_threshold:
                raise
        # The rounds have a lower row limit than a single run at the threshold, which may still succeed.
        context.workspace.drop_tables_except(existing_tables)
    return mine_rows(context, None)


def _run_rounds(top_round: TopKRound) -> tuple[TopKRound, MiningContext, Table]:
    """Run top-k rounds until one is complete. Return that round, its context and its rows."""
    workspace = top_round.workspace
    existing_tables = workspace.get_table_names()
    while True:
        with top_round.limit_budget() if top_round.number else nullcontext():
            context, select = mine_rows(top_round.context, top_round)
            rows = workspace.store_table("top_k_candidates", select)
        if (next_round := top_round.create_next_round(rows)) is None:
            return top_round, context, rows
        top_round = next_round
        workspace.drop_tables_except(
            existing_tables | {top_round.next_cutoffs.name} if top_round.next_cutoffs else existing_tables
        )


def _create_first_round(context: MiningContext) -> TopKRound:
    """Each round scans the source, so for a large source a pilot on a sample determines the starting depth."""
    workspace, transaction_items, options = context.workspace, context.transaction_items, context.options
    may_need_rounds = context.kind.has_measures and not options.has_threshold and not needs_recount(context)
    if (
        not may_need_rounds
        or workspace.fetch_one(
            "SELECT count(*) FROM $transaction_items AS l", transaction_items=transaction_items.select
        )[0]
        < _PILOT_MIN_ROWS
    ):
        return TopKRound(context)
    with workspace.open_scope() as retained_tables:
        sample = workspace.store_table(
            "pilot_sample", sample_by_fraction(workspace, transaction_items, 1 / _PILOT_DIVISOR).select
        )
        pilot = context.create_variant(n_transactions=None).replace_transaction_items(
            replace(transaction_items, select=sample.name)
        )
        try:
            last_round, _, pilot_rows = _run_rounds(TopKRound(pilot))
        except LimitError:
            return TopKRound(context)
        retained_tables.append(last_round.extrapolate_cutoffs(pilot_rows, _PILOT_DIVISOR))
    return TopKRound(context, last_round.number + 1, retained_tables[0])


def mine_rows(context: MiningContext, top_round: TopKRound | None) -> tuple[MiningContext, Sql]:
    context = replace(context, mining_result=_find_itemsets(context, top_round))
    context.workspace.progress.set_status(f"selecting {context.kind.plural}")
    context, rows = patterns.generate_candidates(context)
    return context, patterns.apply_row_filters(context, rows)


def _get_pass_options(context: MiningContext) -> Options:
    """Return the options for the passes, whose limits may differ from those of the result."""
    max_length = context.options.effective_max_length
    if max_length and any(traits.needs_supersets for traits in context.traits):
        # One more pass determines whether the itemsets of `max_length` are closed or maximal.
        max_length += 1
    options = replace(context.options, max_length=max_length)
    for customers in context.get_extensions(Customers):
        options = customers.raise_min_count(context, options)
    return options


def _find_itemsets(context: MiningContext, top_round: TopKRound | None) -> MinedItemsets:
    workspace, transaction_items, options = context.workspace, context.transaction_items, _get_pass_options(context)
    start_time = time.perf_counter()
    with workspace.engine.use_snapshot():
        workspace.progress.set_status("pass 1, counting items")
        item_counts = all_item_counts = count_items(workspace, transaction_items, options)
        item_counts = context.filter_item_counts(item_counts)
        if top_round:
            item_counts = top_round.initialize_thresholds(item_counts, context.build_item_predicate())
        workspace.progress.set_status(f"pass 1, grouping {item_counts.source_statistics.baskets:,} baskets")
        baskets = encode_baskets(workspace, item_counts, options, context.build_item_predicate(), may_defer=True)
    item_count = max(
        item_counts.source_statistics.items, item_counts.item_counts.rows if transaction_items.per_names else 0
    )
    first_pass = Pass(1, "items", item_count, seconds=time.perf_counter() - start_time, joined=item_count, plan="items")
    if options.algorithm == "apriori_tid":
        first_pass.actual_rows = baskets.occurrence_count

    level_filters: list[LevelFilterFunction] = [
        partial(extension.filter_level, context, items=baskets.items)
        for extension in context.get_extensions(LevelFilter)
    ]
    if top_round:
        level_filters.append(top_round.raise_threshold)
    if transaction_items.per_names and options.has_threshold and baskets.min_count <= _LOW_MIN_COUNT:
        workspace.budget.error_hint = _build_small_group_hint(context, all_item_counts, baskets)
    miner = Miner(
        workspace, baskets, options, level_filters, replace(_create_output(context), is_predictable=not top_round)
    )
    miner.run_passes()

    workspace.progress.set_status("listing itemsets")
    if top_round:
        miner.levels = top_round.filter_complete_levels(miner.levels)
    lengths = miner.check_length_counts(f"After pass {miner.levels[-1].k}, with the itemsets that it implies", True)
    for value in context.get_extensions(Value):
        miner.levels = value.prune_levels(context, miner.levels, baskets.items, item_counts.groups)
    itemsets = decode_itemsets(workspace, miner.levels, miner.perfect_extensions, baskets.items)
    select = workspace.render_template(
        "execution/itemsets_with_groups",
        per=context.get_group_columns("g"),
        itemsets=itemsets,
        groups=item_counts.groups,
    )
    frequent = FrequentItemsets(select, transaction_items.item, transaction_items.per_names)
    if needs_recount(context):
        frequent = recount_unanchored_itemsets(context, frequent)
    all_itemsets = None
    if options.effective_min_length > 1 and not context.needs_subsets and not context.get_subset_dropping_arguments():
        all_itemsets = workspace.store_table("all_itemsets", frequent.select)
        frequent = replace(frequent, select=all_itemsets.name)
    passes = _add_implied_passes([first_pass, *miner.passes], lengths)
    return MinedItemsets(workspace, frequent, item_counts.source_statistics, passes, all_itemsets)


def _create_output(context: MiningContext) -> OutputModel:
    """An itemset with a perfect extension is not closed without it, and is no generator with it."""
    if any(traits.needs_supersets for traits in context.traits):
        return OutputModel(listed="all")
    if context.options.kind == "generators":
        return OutputModel(listed="none")
    is_split = context.kind.has_measures and not context.get_extensions(CandidateGenerator)
    if is_split and context.predicates.build_itemset_predicate() == context.predicates.build_rule_predicate() == TRUE:
        # Each item of an itemset is tried as a consequent.
        min_length = context.options.effective_min_length
        return OutputModel("candidate rules", lambda length: length if length >= min_length else 0)
    return OutputModel()


def _add_implied_passes(passes: list[Pass], lengths: Counter[int]) -> list[Pass]:
    """Include the itemsets implied by perfect extensions in `Pass.frequent`, adding a record for each new length."""
    implied_lengths = [k for k in sorted(lengths) if k > len(passes)]
    passes += [
        Pass(k, "implied", reason="known from shorter itemsets of the same count", plan="implied")
        for k in implied_lengths
    ]
    for record in passes:
        record.frequent = lengths[record.k]
    return passes


def _build_small_group_hint(context: MiningContext, item_counts: ItemCounts, baskets: Baskets) -> str:
    select = context.workspace.render_template(
        "execution/lowest_threshold_group",
        per=context.get_group_columns("g"),
        groups=item_counts.groups,
        items=baskets.items,
    )
    for basket_count, min_count, *values in context.workspace.engine.fetch_all(select):
        group = ", ".join(f"{name}={value!r}" for name, value in zip(context.per_names, values, strict=True))
        return (
            f"The group {group} has {basket_count:,} basket(s), so its threshold is {min_count}."
            " Set min_count as well, set max_length, or raise max_rows."
        )
    return ITEMSET_ERROR_HINT
