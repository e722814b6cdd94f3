"""Finds each pattern's baskets by intersecting its items' tidsets, once per common prefix."""

from dataclasses import dataclass
from functools import partial

from sqlmine.pattern_counting.encoding import EncodedInput
from sqlmine.templates.fragments import TRUE, Sql, Table, TemplateParameter
from sqlmine.workspace.budget import ESTIMATE_MARGIN

#: A level with more lookups than this is partitioned, which bounds the memory.
MAX_PARTITION_LOOKUPS = 1 << 24
# The exact lookup count is skipped if its upper bound is this many times below that limit.
_EXACT_COUNT_RATIO = 100
_PARTITION_BITS = 2
_MAX_PARTITION_BIT = 62


@dataclass(frozen=True)
class _Partition:
    """The rows of a subset of the words."""

    #: Rows of (code, word) and `bits` or `amount`.
    items: Table
    #: The same with `prefix` instead of `code`, for the prefixes of `length` items.
    level: Table
    length: int
    #: The lowest bit of the word numbers that has not been used for partitioning.
    next_bit: int
    #: The total row count divided by that of this partition.
    scale: float = 1


@dataclass(frozen=True)
class CostStatistics:
    row_count: int
    #: The mean basket length, weighted by length.
    weighted_length: int
    #: The number of (basket, root) pairs, and of (basket, root, extension item) triples.
    projection_count: int
    test_count: int
    #: Upper bounds on the rows of all levels, with one row per basket and with one per 64-bit word.
    tidlist_rows: int
    bitmap_rows: int


@dataclass(frozen=True)
class Tidsets:
    #: Rows of (code, word) and `bits` or `amount`.
    table: Table
    #: The predicate for the rows that can start a pattern.
    is_root: Sql = TRUE
    #: The template that extends a prefix by one item.
    extend_template: str = "pattern_counting/extend_bitmaps"


class PrefixTree:
    def __init__(self, encoded: EncodedInput, baskets: Sql | Table) -> None:
        """`baskets` has a column `items`, a list of codes."""
        workspace = self.workspace = encoded.workspace
        counts = workspace.materialize_template(
            "pattern_counting/item_counts", items=encoded.items, per=encoded.per, baskets=baskets
        )
        prefixes = workspace.materialize_template(
            "pattern_counting/prefixes", members=encoded.members, item_counts=counts
        )
        select = "SELECT pattern, prefix FROM $prefixes AS p WHERE length = pattern_length"
        #: Rows of (pattern, prefix), where the prefix is the full pattern.
        self.patterns = prefixes.derive_table(workspace.render_sql(select, prefixes=prefixes))
        select = "SELECT DISTINCT length, prefix, parent, root, code FROM $prefixes AS p WHERE length > 1"
        self._nodes = workspace.store_table("tree", workspace.render_sql(select, prefixes=prefixes))
        select = "SELECT length, count(*) FROM $nodes AS p GROUP BY length"
        self._node_counts = dict(workspace.fetch_all(select, nodes=self._nodes))
        self.extension_items = workspace.materialize_template("pattern_counting/extension_items", prefixes=prefixes)
        tables = {"item_counts": counts, "extension_items": self.extension_items, "tree": self._nodes}
        self.statistics = CostStatistics(
            *workspace.fetch_integers("pattern_counting/cost_statistics", baskets=baskets, **tables)
        )
        self._lookup_count = 0
        self._results: list[Table] = []

    def traverse_levels(
        self, tidsets: Tidsets, template: str, partition_bit: int = 0, **parameters: TemplateParameter
    ) -> Table:
        """The union of the rows that `template` selects from each partition of each `level`, given `patterns`.

        Words whose numbers differ only below `partition_bit` are always in the same partition.
        """
        self._tidsets = tidsets
        self._reduce_level = partial(self.workspace.render_template, template, patterns=self.patterns, **parameters)
        roots = self._select_roots(tidsets.table)
        self._results.append(self.workspace.store_table("level_result", self._reduce_level(level=roots)))
        self._extend_level(_Partition(tidsets.table, roots, 1, partition_bit))
        return Table(self.workspace.select_union(self._results), sum(table.rows for table in self._results))

    def sum_partials(self, partials: Sql | Table, summand: str, result: TemplateParameter) -> Table:
        """One row per pattern. `result` is an expression of `total`, the sum of `summand` over the pattern's rows."""
        return self.workspace.materialize_template(
            "pattern_counting/totals",
            patterns=self.patterns,
            partials=partials,
            summand=self.workspace.render_sql(summand),
            result=result,
        )

    def check_work(self, lookup_count: int) -> None:
        error_hints = ("raise min_count", "lower max_length", "read fewer baskets with where")
        self.workspace.budget.check_work(lookup_count, "Finding the baskets of each itemset", "lookups", error_hints)

    def _select_roots(self, items: Table) -> Table:
        select = "SELECT item_key(code) AS prefix, * FROM $items AS i WHERE $is_root"
        return items.derive_table(self.workspace.render_sql(select, items=items, is_root=self._tidsets.is_root))

    def _extend_level(self, partition: _Partition) -> None:
        workspace, parents, length = self.workspace, partition.level, partition.length + 1
        if length not in self._node_counts or not parents.rows:
            return
        select = workspace.render_sql(
            "SELECT * FROM $nodes AS p WHERE length = $length", nodes=self._nodes, length=length
        )
        prefixes = Table(select, self._node_counts[length])
        lookups = parents.rows * prefixes.rows
        if lookups > MAX_PARTITION_LOOKUPS // _EXACT_COUNT_RATIO:
            (lookups,) = workspace.fetch_integers("pattern_counting/lookup_count", parents=parents, prefixes=prefixes)
        # A partition is a sample, so the extrapolated count must exceed the limit by ESTIMATE_MARGIN.
        self.check_work(max(self._lookup_count + lookups, int(lookups * partition.scale) // ESTIMATE_MARGIN))
        if lookups > MAX_PARTITION_LOOKUPS and partition.next_bit <= _MAX_PARTITION_BIT:
            for index in range(1 << _PARTITION_BITS):
                subpartition = self._split_partition(partition, index)
                self._extend_level(subpartition)
                workspace.drop_tables(subpartition.items, subpartition.level)
            workspace.drop_tables(parents)
            return
        self._lookup_count += lookups
        select = workspace.render_template("pattern_counting/last_items", items=partition.items, prefixes=prefixes)
        items = partition.items.derive_table(select)
        select = workspace.render_template(
            self._tidsets.extend_template, parents=parents, prefixes=prefixes, items=items
        )
        level = workspace.store_table(f"prefixes_{length}", select, plan="as_written")
        workspace.drop_tables(parents)
        self._results.append(workspace.store_table("level_result", self._reduce_level(level=level)))
        self._extend_level(_Partition(partition.items, level, length, partition.next_bit, partition.scale))
        workspace.drop_tables(level)

    def _split_partition(self, partition: _Partition, index: int) -> _Partition:
        def filter_words(table: Table) -> Table:
            select = "SELECT * FROM $rows AS r WHERE ((word >> $bit) & $mask) = $remainder"
            mask = (1 << _PARTITION_BITS) - 1
            rows = self.workspace.render_sql(select, rows=table, bit=partition.next_bit, mask=mask, remainder=index)
            return self.workspace.store_table("partition", rows)

        items = filter_words(partition.items)
        level = self._select_roots(items) if partition.length == 1 else filter_words(partition.level)
        scale = partition.scale * partition.level.rows / max(level.rows, 1)
        return _Partition(items, level, partition.length, partition.next_bit + _PARTITION_BITS, scale)
