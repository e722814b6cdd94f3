"""AprioriTid with C^k as bitmaps of 64-bit words, in built-in SQL. It runs on any engine and at any size."""

from functools import reduce
from math import inf
from operator import add
from typing import ClassVar

from sqlglot import exp

from sqlmine.mining.baskets import cast_item_code
from sqlmine.mining.counting.context import Batch, PassContext
from sqlmine.mining.counting.plan import CountingPlan, estimate_work_factor
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Select, Sql, Table

# A row stores a block of several words, which amortizes the join that finds the row.
_BLOCK_WORDS = 8
_BLOCK_BITS = 64 * _BLOCK_WORDS
_BLOCK_BYTES = 8 * (_BLOCK_WORDS + 2)

_WORDS = syntax.get_columns("w", _BLOCK_WORDS)
#: The word-wise AND of the blocks `p` and `q`.
_INTERSECTION = [exp.BitwiseAnd(this=exp.column(w.name, "p"), expression=exp.column(w.name, "q")) for w in _WORDS]
_INTERSECTED_WORDS = [value.as_(word.name) for value, word in zip(_INTERSECTION, _WORDS, strict=True)]
_INTERSECTION_BIT_COUNT = reduce(add, (syntax.build_call("bits_set", word) for word in _INTERSECTION))
_ANY_BIT = exp.Paren(this=reduce(lambda a, b: exp.BitwiseOr(this=a.copy(), expression=b.copy()), _WORDS))


class Words(CountingPlan):
    """Has one bit for every basket, which suits dense data.

    Counts a candidate as the AND of its parent and sibling, and stores only the bitmaps of the next parents.
    """

    name, method = "words", "packed_tid"
    start_passes: ClassVar[tuple[int, float]] = (2, 2)
    stores_tidlists = True
    #: The last counted level, with the parent and the sibling of each itemset.
    _level: Table
    #: The length and the number of the itemsets in `tidlists`.
    _stored_length = 0
    _stored_itemset_count = 1

    def _estimate_start_cost(self, context: PassContext) -> float:
        return self.baskets.occurrence_count * 2 * self.costs.hashed_pair + self.costs.statement

    def _build_bitmaps(self, context: PassContext) -> Table:
        """Store the bitmaps of the parents, from the baskets."""
        baskets = self.baskets.select_lists(self.workspace)
        tidlists = self.workspace.render_template("mining/counting/words/item_tidlists", baskets=baskets)
        return self._pack_tidlists(1, tidlists)

    def _estimate_blocks_per_bitmap(self, context: PassContext) -> float:
        if self.tidlists:
            return self.tidlists.rows / self._stored_itemset_count
        if context.k == 2:
            mean_count = self.baskets.occurrence_count / max(self.baskets.items.rows, 1)
            return min(self.baskets.basket_count // _BLOCK_BITS, mean_count) + 1
        return context.parent_statistics.mean_bitmap_bits / _BLOCK_BITS + 1

    def estimate_cost(self, context: PassContext) -> float:
        blocks = self._estimate_blocks_per_bitmap(context)
        counting_cost = context.candidate_count * (blocks * self.costs.packed_row + 2 * self.costs.number_row)
        byte_count = min(context.previous.table.rows, 2 * context.candidate_count) * blocks * _BLOCK_BYTES
        start_cost = 0 if self.tidlists else self._estimate_start_cost(context)
        return self._apply_spill_penalty(counting_cost, byte_count) * estimate_work_factor(context) + start_cost

    def count_pass(self, context: PassContext) -> Table:
        parent_count = min(context.parents.rows, 2 * context.candidate_count)
        context.record.estimated_rows = round(parent_count * self._estimate_blocks_per_bitmap(context))
        if self._stored_length < context.k - 1:
            self._replace_tidlists(self._intersect_parents(context) if self.tidlists else self._build_bitmaps(context))
            self._stored_length, self._stored_itemset_count = context.k - 1, max(parent_count, 1)
        assert self.tidlists
        bitmaps, items = self.tidlists, syntax.get_items(context.k, "c")

        def count_batch(batch: Batch) -> Select:
            blocks = self.workspace.render_template(
                "mining/counting/words/intersection_counts",
                bitmaps=bitmaps,
                candidates=batch.select_columns(Sql("parent, sibling")),
                bit_count=_INTERSECTION_BIT_COUNT,
            )
            return self.workspace.render_template(
                "mining/counting/words/frequent_itemsets",
                blocks=batch.table.derive_table(blocks),
                candidates=batch.select_columns(Sql("grp, key, count, min_count, parent, sibling"), items),
                items=items,
                min_count=self.baskets.min_count,
            )

        self._level = context.count_batches(count_batch)
        context.record.actual_rows = bitmaps.rows
        return self._level

    def _intersect_parents(self, context: PassContext) -> Table:
        assert self.tidlists
        lineage = self.workspace.render_template(
            "mining/counting/words/parent_lineage", level=self._level, parents=context.parents
        )
        select = self.workspace.render_template(
            "mining/counting/words/intersect_parents",
            bitmaps=self.tidlists,
            itemsets=self._level.derive_table(lineage),
            intersected_words=_INTERSECTED_WORDS,
            any_bit=_ANY_BIT,
        )
        return self._store_bitmaps(context.k - 1, select)

    def _pack_tidlists(self, length: int, tidlists: Sql) -> Table:
        """Store rows of (itemset, exponent, basket) as bitmaps."""
        workspace, aggregate = self.workspace, "bit_or(CASE WHEN (word_number & 7) = $n THEN word ELSE 0 END)"
        select = workspace.render_template(
            "mining/counting/words/pack_blocks",
            single_words=workspace.render_template("mining/counting/words/pack_words", tidlists=tidlists),
            words=[
                workspace.add_alias(workspace.render_sql(aggregate, n=n), word.name) for n, word in enumerate(_WORDS)
            ],
        )
        return self._store_bitmaps(length, select)

    def _store_bitmaps(self, length: int, select: Sql) -> Table:
        return self.workspace.store_table(f"bitmaps_{length}", select, plan="as_written")


class ProjectedWords(Words):
    """Has bits only for the baskets that contain an itemset's first item. Equal projections share a bit."""

    name = "projected_words"
    start_passes = (3, inf)

    def _estimate_start_cost(self, context: PassContext) -> float:
        costs, statistics = self.costs, context.parent_statistics
        projection_cost = self.baskets.size_biased_length * costs.probe + 3 * costs.number_row
        hashed_rows = 2 * self.baskets.occurrence_count + statistics.tidlist_rows
        return statistics.projection_rows * projection_cost + hashed_rows * costs.hashed_pair + costs.statement

    def _build_bitmaps(self, context: PassContext) -> Table:
        workspace, k = self.workspace, context.k
        if k == 3:
            return self._build_pair_bitmaps(context.parents, k)
        later_items = syntax.get_items(k - 1, start=2)
        with workspace.open_scope() as retained_tables:
            pairs = workspace.materialize_template(
                "mining/counting/words/parent_pairs", later_items=later_items, parents=context.parents
            )
            select = workspace.render_template(
                "mining/counting/words/intersect_pairs",
                itemsets=context.parents,
                later_items=later_items,
                pairs=pairs,
                bitmaps=self._build_pair_bitmaps(pairs, k),
                intersected_words=[
                    workspace.add_alias(workspace.render_sql("bit_and($word)", word=word), word.name)
                    for word in syntax.get_columns("w", _BLOCK_WORDS, "h")
                ],
                pairs_per_itemset=k - 2,
            )
            retained_tables.append(self._store_bitmaps(k - 1, select))
        return retained_tables[0]

    def _build_pair_bitmaps(self, pairs: Table, k: int) -> Table:
        """`pairs` has rows of (id, i1, i2). A projection too short to contain a k-itemset gets no bit."""
        workspace, baskets = self.workspace, self.baskets
        extension_item = cast_item_code(baskets.items, exp.column("i2"))
        extension_items = workspace.render_template(
            "mining/counting/words/extension_items", pairs=pairs, extension_item=extension_item
        )
        projections = workspace.render_template(
            "mining/counting/words/projections",
            baskets=baskets.select_lists(workspace),
            extension_items=pairs.derive_table(extension_items),
            k=k,
        )
        frequent_items = baskets.frequent_items.select_extendable(workspace, Sql("i1, count"))
        split = workspace.render_template(
            "mining/counting/words/exponents", projections=projections, frequent_items=frequent_items
        )
        tidlists = workspace.render_template("mining/counting/words/pair_tidlists", projections=split, pairs=pairs)
        return self._pack_tidlists(2, tidlists)
