"""Support counting over blocks: of all pairs, and of candidate itemsets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Self

from sqlglot import exp

from sqlmine.compiled.blocks import Blocks
from sqlmine.compiled.registry import register_function
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Sql, Table
from sqlmine.workspace import Workspace

# A statement holds about four copies of what a call returns. The row budget is checked between calls.
MAX_CALL_BYTES, _CALL_MEMORY_FRACTION = 224 << 20, 1 / 16
# Pass 2 builds no bitmaps beyond this many calls or pairs, because a LimitError may come before their use.
_MAX_EARLY_BITMAP_CALLS, _MAX_EARLY_BITMAP_PAIRS = 2, 500_000
_PAIRS_PER_PART, _MAX_PART_COUNT = 1 << 18, 251
# Local candidates of a block that count as one frequent pair against `max_rows`.
_CANDIDATES_PER_PAIR = 4
# Hashing one listed item takes as long as hashing this many bytes of bitmaps.
_BYTES_PER_LISTED_ITEM = 32
#: A threshold above any count.
_UNREACHABLE = 1 << 32


@dataclass(frozen=True)
class BitmapIndex:
    """C^2 as bitmaps. The baskets of a longer itemset are the AND of its first item's pairs with each other item."""

    #: Rows of `sql/compiled/count_pairs.sql`. A first item has one row for each block.
    tables: list[Table]
    block_count: int
    #: The size of the bitmaps in the largest table.
    max_table_bytes: int
    #: An item's code in the bitmaps minus its code in the caller's itemsets.
    code_offset: int = 0

    @classmethod
    def from_tables(cls, workspace: Workspace, tables: list[Table], block_count: int) -> Self:
        select = "SELECT coalesce(sum(octet_length(bitmaps)), 0) FROM $table AS t"
        return cls(tables, block_count, max(workspace.fetch_one(select, table=table)[0] for table in tables))

    def count_itemsets(self, workspace: Workspace, itemsets: Table, length: int, min_count: int) -> Sql:
        """Rows of (id, item, count) for the `itemsets` that reach `min_count`, where `item` is the last item.

        `itemsets` has the columns `id` and `i1` to `i<length>`. With `item`, the id must be unique.
        """
        if offset := self.code_offset:
            shifted = [
                workspace.add_alias(syntax.build_call("as_code", exp.cast(item, "BIGINT") + offset), item.name)
                for item in syntax.get_items(length)
            ]
            select = workspace.render_sql("SELECT id, $items FROM $itemsets AS c", items=shifted, itemsets=itemsets)
            unshifted = replace(self, code_offset=0)
            return workspace.render_sql(
                "SELECT id, as_code(CAST(item AS BIGINT) - $offset) AS item, count FROM $counts AS c",
                counts=unshifted.count_itemsets(workspace, itemsets.derive_table(select), length, min_count),
                offset=offset,
            )
        item_lists = [workspace.render_sql("list($item)", item=item) for item in syntax.get_items(length, start=2)]
        grouped: Sql = workspace.render_template("compiled/group_itemsets", itemsets=itemsets, item_lists=item_lists)
        if len(self.tables) > 1:
            grouped = workspace.store_table("grouped_itemsets", grouped, plan="as_written").name
        has_many_itemsets = itemsets.rows * length * _BYTES_PER_LISTED_ITEM > self.max_table_bytes
        selects = [
            workspace.render_template(
                "compiled/count_itemsets",
                function=register_function(workspace, "count_itemsets"),
                probe_side=grouped if has_many_itemsets else table,
                build_side=table if has_many_itemsets else grouped,
                min_count=min_count if self.block_count == 1 else 1,
            )
            for table in self.tables
        ]
        counts = workspace.select_union(
            workspace.store_table("counts", select, plan="as_written") for select in selects
        )
        if self.block_count == 1:
            return counts
        return workspace.render_template("compiled/itemset_totals", counts=counts, min_count=min_count)


@dataclass(frozen=True)
class PairCounter:
    workspace: Workspace
    blocks: Blocks
    #: The number of pairs in all baskets.
    pair_count: int
    #: A weight for each basket length, which `weighted_count` sums. A basket of weight 0 is not counted.
    length_weights: Sequence[int] = ()

    def count_frequent(self, min_count: int, stores_bitmaps: bool = False) -> tuple[Sql, BitmapIndex | None]:
        """Rows of (parent, item, count, weighted_count) for the pairs that reach `min_count`, and their bitmaps."""
        workspace, blocks = self.workspace, self.blocks.tables
        # A candidate triple needs two pairs of its first item.
        min_extensions = 2 if stores_bitmaps else _UNREACHABLE
        if len(blocks) == 1:
            tables = self._count_block(blocks[0], min_count, min_extensions)
            has_bitmaps = stores_bitmaps and len(tables) <= _MAX_EARLY_BITMAP_CALLS
            return self._select_pairs(tables), BitmapIndex.from_tables(workspace, tables, 1) if has_bitmaps else None
        # The Partition algorithm: a frequent pair reaches its share of the threshold in at least one block.
        threshold, index = ceil(min_count / len(blocks)), None
        tables = [
            t for block in blocks for t in self._count_block(block, threshold, candidates_per_pair=_CANDIDATES_PER_PAIR)
        ]
        if threshold > 1:
            select = "SELECT DISTINCT parent AS i1, item AS i2 FROM $pairs AS p"
            candidates = workspace.store_table(
                "pair_candidates", workspace.render_sql(select, pairs=self._select_pairs(tables))
            )
            workspace.drop_tables(*tables)
            workspace.budget.check_rows(candidates.rows, "Pass 2", "candidates")
            stores_bitmaps = stores_bitmaps and candidates.rows <= _MAX_EARLY_BITMAP_PAIRS
            index = self.build_index(candidates, min_extensions if stores_bitmaps else _UNREACHABLE)
            tables = index.tables
        totals = workspace.materialize_template(
            "compiled/pair_totals", pairs=self._select_pairs(tables), min_count=min_count
        )
        workspace.budget.check_rows(totals.rows, "Pass 2", "pairs")
        return totals.name, index if stores_bitmaps else None

    def build_index(self, pairs: Table, min_extensions: int = 1) -> BitmapIndex:
        """The counts and bitmaps of `pairs`, which has distinct rows of (i1, i2) with i1 < i2."""
        blocks = self.blocks.tables
        tables = [t for block in blocks for t in self._count_block(block, _UNREACHABLE, min_extensions, pairs)]
        return BitmapIndex.from_tables(self.workspace, tables, len(blocks))

    def _count_block(
        self,
        block: Table,
        min_count: int,
        min_extensions: int = _UNREACHABLE,
        candidates: Table | None = None,
        candidates_per_pair: int = 1,
    ) -> list[Table]:
        workspace, tables, first_part, row_count = self.workspace, list[Table](), 0, 0
        part_count = min(self.pair_count // _PAIRS_PER_PART + 1, _MAX_PART_COUNT)
        while first_part < part_count:
            has_bitmaps = candidates or len(tables) < _MAX_EARLY_BITMAP_CALLS
            select = workspace.render_template(
                "compiled/count_pairs",
                function=register_function(workspace, "count_pairs"),
                block=block,
                item_count=self.blocks.item_count,
                min_count=min_count,
                min_extensions=min_extensions if has_bitmaps else _UNREACHABLE,
                first_part=first_part,
                part_count=part_count,
                max_bytes=min(MAX_CALL_BYTES, int(workspace.budget.memory_bytes * _CALL_MEMORY_FRACTION)),
                length_weights=list(self.length_weights),
                candidates=candidates or workspace.render_sql("SELECT 0 AS i1, 0 AS i2 WHERE FALSE"),
            )
            tables.append(workspace.store_table("pairs", select, plan="as_written"))
            next_part, added_rows = workspace.fetch_one(
                "SELECT max(next_part), sum(len(items)) FROM $pairs AS p", pairs=tables[-1]
            )
            first_part, row_count = next_part or part_count, row_count + int(added_rows or 0)
            workspace.budget.check_rows(row_count // candidates_per_pair, "Pass 2", "pairs")
            workspace.budget.check_estimates(
                [row_count // candidates_per_pair * part_count / first_part], "Pass 2", "pairs"
            )
        return tables

    def _select_pairs(self, tables: list[Table]) -> Sql:
        columns = Sql("i1, items, counts, weighted_counts")
        slices = (self.workspace.engine.select_in_parallel(table, columns) for table in tables)
        return syntax.build_union(
            self.workspace.render_template("compiled/unnest_pairs", first_items=rows) for rows in slices
        )
