"""Apriori and AprioriTid as published, by the plain SQL of `sql/apriori/` and `sql/apriori_tid/`."""

from sqlmine.mining.counting.context import Batch, PassContext
from sqlmine.mining.counting.plan import CountingPlan, estimate_remaining_passes, estimate_work_factor
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Select, Sql, Table, TemplateParameter

# On unnested baskets, one level of the hash tree is two joins on wide rows.
_PROBES_PER_LOOKUP = 4


class Apriori(CountingPlan):
    """Scans the baskets in every pass."""

    name = method = "apriori"

    def estimate_cost(self, context: PassContext) -> float:
        return (1 + estimate_remaining_passes(context)) * self._estimate_scan_cost(context, context.k)

    def count_pass(self, context: PassContext) -> Table:
        return context.count_batches(
            lambda batch: self._select_frequent(context, self._select_tidlists(batch.table, context.k), batch)
        )

    def _select_tidlists(self, itemsets: Table, k: int) -> Select:
        """Rows of (tid, i1, ..., ik), one per basket and itemset of `itemsets` that it contains."""
        workspace, rows = self.workspace, self.baskets.get_transaction_items(self.workspace)
        tidlists = workspace.render_template("apriori/first_item", transaction_items=rows, candidates=itemsets)
        for depth in range(2, k + 1):
            tidlists = workspace.render_template(
                "apriori/next_item",
                tidlists=tidlists,
                transaction_items=rows,
                candidates=itemsets,
                c_items=syntax.get_items(depth, "c"),
                c_last=syntax.get_item(depth, "c"),
                same_prefix=syntax.match_prefix(depth - 1, "c", "h"),
            )
        return tidlists

    def _select_support(self, tidlists: TemplateParameter, k: int, min_count: int) -> Select:
        return self.workspace.render_template(
            "apriori/support", tidlists=tidlists, h_items=syntax.get_items(k, "h"), min_count=min_count
        )

    def _select_frequent(self, context: PassContext, tidlists: TemplateParameter, batch: Batch) -> Select:
        return self._select_level(
            context, self._select_support(tidlists, context.k, self.baskets.min_count), batch.first_id
        )

    def _select_level(self, context: PassContext, counts: Sql, first_id: int = 0) -> Select:
        """Convert rows of (i1, ..., ik, count) to the columns of a level."""
        by_parent = self.workspace.render_template(
            "mining/counting/counts_by_parent",
            last_item=syntax.get_item(context.k, "n"),
            counts=counts,
            previous=context.previous.table,
            same_prefix=syntax.match_prefix(context.k - 1, "n", "p"),
        )
        return context.select_frequent(by_parent, first_id)

    def _estimate_scan_cost(self, context: PassContext, depth: int) -> float:
        costs, baskets = self.costs, self.baskets
        rows = baskets.occurrence_count
        if context.k > 2:
            rows = context.parent_statistics.projection_rows + context.parent_statistics.tidlist_rows * (depth - 2)
        lookups = rows * baskets.size_biased_length * _PROBES_PER_LOOKUP * costs.probe
        return lookups + depth * (baskets.occurrence_count * costs.hashed_pair + costs.statement)


class AprioriTid(Apriori):
    """Scans the baskets once, and stores C^k as one row per basket and candidate."""

    name = method = "apriori_tid"
    stores_tidlists = True

    def estimate_cost(self, context: PassContext) -> float:
        rows = self._estimate_tidlist_rows(context)
        storage_cost = self._apply_spill_penalty(
            rows * 2 * self.costs.number_row * estimate_work_factor(context), rows * 4 * (context.k + 2)
        )
        return storage_cost + (0 if self.tidlists else self._estimate_scan_cost(context, context.k - 1))

    def count_pass(self, context: PassContext) -> Table:
        workspace, k, parts = self.workspace, context.k, list[Table]()
        context.record.estimated_rows = round(self._estimate_tidlist_rows(context))
        previous = self.tidlists or self._replace_tidlists(
            workspace.store_table(f"holders_{k - 1}", self._select_tidlists(context.parents, k - 1))
        )

        def count_batch(batch: Batch) -> Select:
            tidlists = workspace.render_template(
                "apriori_tid/next_tidlists",
                tidlists=previous,
                candidates=batch.table,
                c_items=syntax.get_items(k, "c"),
                same_prefix=syntax.match_prefix(k - 2, "p", "q"),
                starts_with_p=syntax.match_prefix(k - 1, "c", "p"),
                p_last=syntax.get_item(k - 1, "p"),
                q_last=syntax.get_item(k - 1, "q"),
                c_last=syntax.get_item(k, "c"),
            )
            parts.append(workspace.store_table(f"holders_{k}", tidlists, plan="as_written"))
            return self._select_frequent(context, parts[-1], batch)

        level = context.count_batches(count_batch)
        context.record.actual_rows = self._replace_tidlists(workspace.merge_tables(f"holders_{k}", parts)).rows
        return level

    def _estimate_tidlist_rows(self, context: PassContext) -> float:
        """The estimated row count of C^k."""
        if context.k == 2:
            return self.baskets.pair_count
        if self.tidlists:
            return self.tidlists.rows * context.candidate_count / context.previous.table.rows
        return context.parent_statistics.tidlist_rows
