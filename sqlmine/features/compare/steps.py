"""`compare`: each group's itemsets or rules in all groups, with a test of whether the groups differ.

Trials are the baskets with the antecedent, or all baskets for an itemset. With `customer`, a group's hits and trials
are divided by a weighted mean of the design effect of its hits and an upper bound on that of its misses, and rounded.

The correction weights are independent of the assignment of baskets to groups. Successive lengths get 1/2, 1/6,
1/12, ... of `max_p`. The itemsets of one length share that in proportion to their total counts, and the 2^k - 2 rules
of a k-itemset share its weight equally. Holm, Bonferroni and Benjamini-Hochberg are applied in their weighted forms.
"""

from dataclasses import dataclass, replace
from functools import partial
from math import comb
from typing import Any

from sqlmine.errors import InputError
from sqlmine.execution.follow_up import execute_follow_up
from sqlmine.execution.inheritance import parse_call
from sqlmine.execution.publishing import RunOutput
from sqlmine.execution.result_table import ResultTable
from sqlmine.extensions.context import MiningContext
from sqlmine.features.basket_views import get_basket_parameters
from sqlmine.features.recount import steps as recount
from sqlmine.options import SELECTION, Options, declare_option, validate_fraction
from sqlmine.pattern_counting import align_types, compute_design_effects, count_by_class
from sqlmine.sources.transaction_items import TransactionItems, match_groups
from sqlmine.templates.fragments import Sql, Table

_CORRECTION = Options.get_declared_arguments()["correction"]
_MAX_DIVISOR = 10**300
# A result row is stored twice with its item lists, beside up to three counts. That is the memory of this many
# candidate rows, which are the unit of max_rows.
_ROW_WEIGHT = 20


@dataclass(frozen=True)
class CompareOptions(Options):
    call_name = "compare"
    accepted_arguments = ("where", "value", "taxonomy", "labels", "max_rows", "progress")
    common_arguments = ("max_p",)

    max_p: float | None = declare_option(
        SELECTION, validate_fraction, "Keep only patterns whose groups differ at this significance level."
    )
    correction: str = declare_option(SELECTION, _CORRECTION.check, _CORRECTION.help, _CORRECTION.default)


def compare_result(parent: ResultTable, source: object, arguments: dict[str, Any]) -> ResultTable:
    kind = recount.get_pattern_kind(parent, "compare")
    if not parent.per_names:
        raise InputError("compare needs a result that was mined with per, which defines the groups.")
    defaults = parent.get_source_arguments() | recount.get_inherited_arguments(
        parent, "measures", *recount.SOURCE_COLUMNS
    )
    options = parse_call(CompareOptions, source, arguments, parent, defaults)
    return execute_follow_up(
        parent, kind, source, options, lambda context: _compare_groups(context, parent.select_rows(context.workspace))
    )


def _compare_groups(context: MiningContext, previous_rows: Sql) -> RunOutput:
    workspace, options, transaction_items = context.workspace, context.options, context.transaction_items
    with workspace.engine.use_snapshot():
        item_counts = recount.count_groups(context)
        context, counted_rows = _count_in_all_groups(context, item_counts.groups, previous_rows)
        tested = significant = _compute_p_values(context, counted_rows)
        if options.max_p:
            significant = workspace.store_table(
                "significant", _select_significant(context, transaction_items, tested, options.max_p)
            )
    filter_note = f" Kept as differing: {significant.rows:,}." if options.max_p else ""
    notes = [f"Compared {context.kind.format_count(tested.rows)}, with a row for each group.{filter_note}"]
    rows = workspace.render_template("features/compare/rows_with_p_values", rows=counted_rows, tests=significant)
    order = dict.fromkeys(("p_value", *context.kind.sides), "ASC")
    return recount.publish_counted_rows(
        context, rows, ["p_value"], order=order, groups_last=True, statistics=item_counts.source_statistics, notes=notes
    )


def _count_in_all_groups(context: MiningContext, group_sizes: Table, previous_rows: Sql) -> tuple[MiningContext, Table]:
    workspace, transaction_items = context.workspace, context.transaction_items
    sides = [Sql(side) for side in context.kind.sides]
    groups = workspace.materialize_template(
        "features/compare/numbered_groups", per=context.get_group_columns(), groups=group_sizes
    )
    rows = workspace.store_table(
        "previous_rows",
        workspace.render_sql("SELECT DISTINCT $sides FROM $rows AS r", sides=sides, rows=previous_rows),
        numbered=True,
    )
    workspace.budget.check_rows(
        rows.rows * groups.rows * _ROW_WEIGHT,
        f"Comparing {context.kind.format_count(rows.rows)} in {groups.rows:,} groups",
        f"rows ({_ROW_WEIGHT} for each result row)",
        f"Compare a result with fewer {context.kind.plural} or fewer groups, or raise max_rows.",
    )
    # The groups are those of the source, so only the items need the result's type.
    retyped = align_types(workspace, replace(transaction_items, per_names=()), previous_rows, context.kind.sides)
    context = context.replace_transaction_items(replace(retyped, per_names=transaction_items.per_names))
    classes = workspace.render_template(
        "features/compare/basket_groups",
        **get_basket_parameters(transaction_items),
        groups=groups,
        same_group=match_groups(context.per_names, "b", "g"),
    )
    pattern_table = recount.store_patterns(context, rows, Sql("rowid AS id, 0 AS per1"))
    counts = count_by_class(workspace, context.transaction_items, pattern_table, classes, in_all_groups=True)
    grouped_rows = workspace.render_template(
        "features/compare/rows_by_group", rows=rows, sides=sides, per=context.get_group_columns("g"), groups=groups
    )
    return context, recount.join_counts(context, grouped_rows, pattern_table, counts)


def _compute_p_values(context: MiningContext, counted_rows: Table) -> Table:
    """Rows of (id, length, all_hits, p_value). A rule's trials are its antecedent's baskets, and an itemset's all."""
    workspace = context.workspace
    trials = Sql("antecedent_count" if context.kind.has_measures else "n")
    select = "SELECT id, class, count AS hits, $trials AS trials FROM $rows AS r"
    counts = workspace.render_sql(select, trials=trials, rows=counted_rows)
    if context.options.customer:
        counts = _select_effective_counts(context, counted_rows, counts)
    deviant_groups = workspace.materialize_template("features/compare/most_deviant_group", counts=counts)
    tables = workspace.render_sql(
        "SELECT DISTINCT all_trials, all_hits, trials, hits FROM $groups AS g", groups=deviant_groups
    )
    tests = workspace.materialize_template("features/compare/fisher_two_sided", tables=tables)
    return workspace.materialize_template(
        "features/compare/p_values", rows=counted_rows, deviant_groups=deviant_groups, tests=tests
    )


def _select_effective_counts(context: MiningContext, counted_rows: Table, counts: Sql) -> Sql:
    """`counts` divided by a design effect per group, because a few customers can dominate one small group."""
    workspace, transaction_items, per = context.workspace, context.transaction_items, context.get_group_columns()
    patterns = recount.store_patterns(context, counted_rows, [Sql("id, class"), *per], side_count=2)
    select_effects = partial(
        workspace.render_template,
        "features/compare/side_design_effects",
        patterns=patterns,
        effects=compute_design_effects(workspace, transaction_items, patterns),
    )
    if context.kind.has_measures:
        trial_effects = select_effects(side=1)
    else:
        trial_effects = workspace.render_template(
            "features/compare/group_design_effects",
            **get_basket_parameters(transaction_items),
            per=per,
            rows=counted_rows,
            same_group=match_groups(context.per_names, "b", "g"),
        )
    return workspace.render_template(
        "features/compare/effective_counts",
        counts=counts,
        hit_effects=select_effects(side=0),
        trial_effects=trial_effects,
    )


def _select_significant(
    context: MiningContext, transaction_items: TransactionItems, tested: Table, max_p: float
) -> Sql:
    workspace = context.workspace
    if not context.options.has_correction or not tested.rows:
        return workspace.render_sql("SELECT * FROM $tested AS t WHERE p_value <= $max_p", tested=tested, max_p=max_p)
    histogram = workspace.render_template("features/compare/basket_sizes", **get_basket_parameters(transaction_items))
    sizes = workspace.engine.fetch_all(histogram)
    (max_length,) = workspace.fetch_one("SELECT max(length) FROM $tested AS t", tested=tested)
    return workspace.render_template(
        "features/compare/significant_patterns",
        tested=tested,
        divisors=[_compute_divisor(length, sizes, context.kind.has_measures) for length in range(1, max_length + 1)],
        correction=workspace.engine.quote.quote_text(context.options.correction),
        max_p=max_p,
    )


def _compute_divisor(length: int, sizes: list[tuple[int, int]], is_rule: bool) -> float:
    """A pattern of `length` items gets the fraction count / divisor of `max_p`.

    Successive lengths get 1/2, 1/6, 1/12 and so on. Itemsets of one length divide that in proportion to their counts,
    which sum to the number of subsets of that length in all baskets. An itemset's rules get equal parts.
    """
    total_count = sum(comb(size, length) * baskets for size, baskets in sizes)
    length_rank, rules_per_itemset = (length - 1, 2**length - 2) if is_rule else (length, 1)
    return float(min(max(length_rank * (length_rank + 1) * total_count * rules_per_itemset, 1), _MAX_DIVISOR))
