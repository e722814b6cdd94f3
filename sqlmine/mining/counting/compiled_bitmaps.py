"""AprioriTid with C^2 as bitmaps, which compiled functions build and intersect."""

from sqlmine.compiled.support import BitmapIndex, PairCounter
from sqlmine.mining.counting.context import Batch, PassContext
from sqlmine.mining.counting.pairs import count_in_blocks
from sqlmine.mining.counting.plan import CountingPlan, estimate_work_factor
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Select, Table


class CompiledBitmaps(CountingPlan):
    name, method = "compiled_bitmaps", "packed_tid"
    stores_tidlists = is_compiled = True

    _index: BitmapIndex | None = None

    def estimate_cost(self, context: PassContext) -> float:
        counting_cost = (
            0 if context.k == 2 else context.candidate_count * self.costs.number_row * estimate_work_factor(context)
        )
        return (
            self._estimate_block_cost() + 2 * (self.baskets.pair_count + 1) * self.costs.compiled_pair + counting_cost
        )

    def count_pass(self, context: PassContext) -> Table:
        if context.k == 2:
            context.record.candidates = context.candidate_count
            pairs, self._index = count_in_blocks(self.workspace, self.baskets, stores_bitmaps=True)
            frequent = context.store_frequent(context.select_frequent(pairs))
        else:
            frequent = self._count_candidates(context)
        if self._index:
            context.record.estimated_rows = context.record.actual_rows = sum(table.rows for table in self._index.tables)
        return frequent

    def _count_candidates(self, context: PassContext) -> Table:
        workspace = self.workspace
        index = self._index = self._index or self._build_index(context)

        def select_frequent(batch: Batch) -> Select:
            select = "SELECT parent AS id, $items FROM $candidates AS c"
            candidates = workspace.render_sql(select, items=syntax.get_items(context.k), candidates=batch.table)
            counts = index.count_itemsets(
                workspace, batch.table.derive_table(candidates), context.k, self.baskets.min_count
            )
            by_parent = workspace.render_sql("SELECT id AS parent, item, count FROM $counts AS c", counts=counts)
            return context.select_frequent(by_parent, batch.first_id)

        with workspace.open_scope() as retained_tables:
            retained_tables.append(context.count_batches(select_frequent))
        return retained_tables[0]

    def _build_index(self, context: PassContext) -> BitmapIndex:
        """Index the pairs (i1, ij) of the previous level. Every later candidate consists of such pairs."""
        workspace, baskets = self.workspace, self.baskets
        select = workspace.render_template(
            "compiled/extension_pairs",
            itemsets=context.previous.select_extendable(workspace, syntax.get_items(context.k - 1)),
            later_items=syntax.get_items(context.k - 1, start=2),
            k=context.k,
        )
        pairs = workspace.store_table("extension_pairs", select, plan="as_written")
        index = PairCounter(workspace, baskets.get_blocks(workspace), baskets.pair_count).build_index(pairs)
        workspace.drop_tables(pairs)
        return index
