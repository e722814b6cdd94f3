"""The baskets and the customers that contain each pattern, computed from bitmaps or from projections."""

from dataclasses import dataclass

from sqlmine.pattern_counting import projections
from sqlmine.pattern_counting.compiled_counts import count_with_bitmaps
from sqlmine.pattern_counting.encoding import EncodedInput
from sqlmine.pattern_counting.prefix_tree import PrefixTree, Tidsets
from sqlmine.sources.transaction_items import TransactionItems
from sqlmine.templates.fragments import Sql, Table
from sqlmine.workspace import Workspace, drop_intermediate_tables

# The class is stored in a word number from this bit upward.
_CLASS_SHIFT = 32
# Costs relative to one lookup in the prefix tree: setting a bit, and merging one partial value of a projection.
_SET_BIT_COST, _MERGE_COST = 1.5, 0.1


@dataclass(frozen=True)
class _Aggregate:
    """The SQL aggregates that compute one value per prefix and class from each kind of input."""

    over_baskets: str
    over_partials: str
    over_words: str
    #: The template that assigns each basket a bit.
    bit_template: str
    #: Whether partial values are summed. Then a class may span partitions, and no basket may be counted twice.
    is_additive: bool


_BASKET_COUNT = _Aggregate(
    "count(*)", "sum(partial_value)", "sum(bits_set(bits))", "pattern_counting/basket_bits", True
)
# A customer has the same bit in each word of a class, so the OR of those words contains each customer once.
_CUSTOMER_SET = _Aggregate(
    "bit_or(bit_at(bit_index))", "bit_or(partial_value)", "bit_or(bits)", "pattern_counting/customer_bits", False
)


@drop_intermediate_tables
def count_patterns(workspace: Workspace, source: TransactionItems, patterns: Table) -> Table:
    """Rows of (pattern, count), one per pattern."""
    counts = count_by_class(workspace, source, patterns)
    return workspace.materialize_template("pattern_counting/pattern_counts", patterns=patterns, counts=counts)


@drop_intermediate_tables
def count_by_class(
    workspace: Workspace,
    source: TransactionItems,
    patterns: Table,
    classes: Sql | Table | None = None,
    in_all_groups: bool = False,
) -> Table:
    """Rows of (pattern, class, count) with a count above 0.

    `classes` has one row per basket to count: its `per1`.., `tid1`.. and `class`, a 32-bit integer.
    By default every basket has class 0. With `in_all_groups`, the patterns have `per1` = 0 and match in every group.
    """
    encoded = EncodedInput(workspace, source, patterns, in_all_groups)
    if counts := count_with_bitmaps(encoded, patterns, classes):
        return workspace.store_table("class_totals", counts, plan="as_written")
    tree, baskets = _build_tree(encoded)
    classified = workspace.render_sql("SELECT items, 0 AS class FROM $baskets AS l", baskets=baskets)
    if classes:
        classified = workspace.render_template(
            "pattern_counting/classified_baskets", baskets=baskets, classes=classes, same_basket=encoded.same_basket
        )
    partials = _compute_partials(tree, classified, _BASKET_COUNT)
    return workspace.materialize_template("pattern_counting/class_totals", patterns=tree.patterns, partials=partials)


@drop_intermediate_tables
def count_customers(workspace: Workspace, source: TransactionItems, patterns: Table) -> Table:
    """Rows of (pattern, customers), one per pattern. A basket counts for each `customer` on any of its rows."""
    tree, numbered = _join_customers(EncodedInput(workspace, source, patterns), "pattern_counting/customer_numbers")
    partials = _compute_partials(tree, numbered, _CUSTOMER_SET)
    result = workspace.add_alias(workspace.render_sql("CAST(coalesce(total, 0) AS BIGINT)"), "customers")
    return tree.sum_partials(partials, "bits_set(partial_value)", result)


@drop_intermediate_tables
def compute_design_effects(workspace: Workspace, source: TransactionItems, patterns: Table) -> Table:
    """Rows of (pattern, design_effect), one per pattern: sum(n_c^2) / sum(n_c) over its counts per `customer`.

    A basket counts for each `customer` on any of its rows, and as a customer of its own if it has none.
    """
    tree, classified = _join_customers(EncodedInput(workspace, source, patterns), "pattern_counting/customer_classes")
    # A customer's words are in one partition, so the counts per customer are reduced there and never stored.
    partials = tree.traverse_levels(
        _store_bitmaps(workspace, classified, _BASKET_COUNT), "pattern_counting/squared_counts", _CLASS_SHIFT
    )
    return workspace.materialize_template("pattern_counting/design_effects", patterns=tree.patterns, partials=partials)


@drop_intermediate_tables
def find_matching_baskets(workspace: Workspace, source: TransactionItems, patterns: Table) -> Table:
    """Rows of (pattern, `tid1`..), one per basket that contains the pattern."""
    tree, baskets = _build_tree(EncodedInput(workspace, source, patterns))
    tidsets = Tidsets(workspace.materialize_template("pattern_counting/basket_tidsets", baskets=baskets))
    words = tree.traverse_levels(tidsets, "pattern_counting/pattern_words")
    return workspace.materialize_template(
        "pattern_counting/matches", tids=source.get_tid_columns("b"), words=words, baskets=baskets
    )


def _join_customers(encoded: EncodedInput, template: str) -> tuple[PrefixTree, Sql]:
    """The prefix tree, and the SELECT of `template`, which joins each basket with its customers."""
    workspace, (tree, baskets) = encoded.workspace, _build_tree(encoded)
    select = "SELECT DISTINCT $key, customer FROM $rows AS l WHERE customer IS NOT NULL"
    customers = workspace.store_table(
        "customers", workspace.render_sql(select, key=encoded.basket_key, rows=encoded.source_rows)
    )
    return tree, workspace.render_template(
        template, basket_customers=customers, baskets=baskets, same_basket=encoded.same_basket
    )


def _build_tree(encoded: EncodedInput) -> tuple[PrefixTree, Table]:
    select = encoded.workspace.render_template("pattern_counting/baskets", rows=encoded.rows, basket=encoded.basket_key)
    baskets = encoded.workspace.store_table("baskets", select, numbered=True)
    return PrefixTree(encoded, baskets), baskets


def _compute_partials(tree: PrefixTree, baskets: Sql, aggregate: _Aggregate) -> Table:
    """Rows of (prefix, class, partial_value). `baskets` has the columns `items` and `class`."""
    workspace, statistics = tree.workspace, tree.statistics
    bitmap_cost = statistics.row_count * _SET_BIT_COST + statistics.bitmap_rows - statistics.tidlist_rows * _MERGE_COST
    if projections.should_project(tree, bitmap_cost):
        if aggregate.is_additive:
            baskets = workspace.render_sql(
                "SELECT list_dedupe(items) AS items, class FROM $baskets AS b", baskets=baskets
            )
        return projections.compute_partials(tree, baskets, aggregate.over_baskets, aggregate.over_partials)
    return tree.traverse_levels(
        _store_bitmaps(workspace, baskets, aggregate),
        "pattern_counting/bitmap_partials",
        partition_bit=0 if aggregate.is_additive else _CLASS_SHIFT,
        aggregate=workspace.render_sql(aggregate.over_words),
    )


def _store_bitmaps(workspace: Workspace, baskets: Sql, aggregate: _Aggregate) -> Tidsets:
    bits = workspace.render_template(aggregate.bit_template, baskets=baskets)
    return Tidsets(workspace.materialize_template("pattern_counting/bitmaps", baskets=bits))
