"""AIS and SETM, the paper's two baselines, which generate candidates during the scan."""

from sqlmine.mining.counting.apriori import Apriori
from sqlmine.mining.counting.context import PassContext
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Sql, Table


class Ais(Apriori):
    name = method = "ais"
    needs_candidates = False

    def count_pass(self, context: PassContext) -> Table:
        workspace, k, previous = self.workspace, context.k, context.previous.table
        extended: Sql = workspace.render_template(
            "mining/counting/extend_in_baskets",
            tidlists=self.tidlists or self._select_tidlists(previous, k - 1),
            frequent=previous,
            is_frequent=syntax.match_prefix(k - 1, "f", "h"),
            transaction_items=self.baskets.get_transaction_items(workspace),
            h_items=syntax.get_items(k - 1, "h"),
            h_last=syntax.get_item(k - 1, "h"),
            new_item=syntax.get_item(k),
        )
        max_rows = previous.rows * self.baskets.max_group_items
        workspace.budget.check_selects([self._select_support(extended, k, 1)], max_rows, f"Pass {k}", "candidates")
        if self.stores_tidlists:
            tidlists = self._replace_tidlists(workspace.store_table(f"holders_{k}", extended))
            extended, context.record.actual_rows = tidlists.name, tidlists.rows
        # The optimizer would reorder the chain of joins, which can take many times as long.
        counts = workspace.store_table(f"candidates_{k}", self._select_support(extended, k, 1), plan="as_written")
        context.record.candidates = counts.rows
        frequent = context.store_frequent(self._select_level(context, counts.name))
        workspace.drop_tables(counts)
        return frequent


class Setm(Ais):
    """Stores the candidates with their tids between passes."""

    name = method = "setm"
    stores_tidlists = True
