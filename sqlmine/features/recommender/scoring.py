"""Encodes a model's items and the carts as popularity ranks, and selects each cart's top items."""

from functools import partial

from sqlglot import exp

from sqlmine.features.basket_views import get_basket_parameters
from sqlmine.sources.transaction_items import TransactionItems, get_group_columns
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Sql, Table, TemplateParameter
from sqlmine.workspace import Workspace


class JoinConditions:
    """Builds join conditions. A column that is text in only `transaction_items` or `other` is compared as text."""

    def __init__(self, workspace: Workspace, transaction_items: TransactionItems, other: Sql | None = None) -> None:
        self._transaction_items = transaction_items
        self._as_text: set[str] = set()
        if other:
            kinds = {column.name: column.kind for column in workspace.engine.get_columns(transaction_items.select)}
            for column in workspace.engine.get_columns(other):
                if (kinds.get(column.name) == "text") != (column.kind == "text"):
                    self._as_text.add(column.name)

    def match_item(self, left: str, right: str) -> exp.Expr:
        return self._build_column("item", left).eq(self._build_column("item", right))

    def match_group(self, left: str, right: str) -> exp.Expr:
        names = [column.name for column in self._transaction_items.get_per_columns()]
        return syntax.build_and(
            syntax.build_call("same", self._build_column(n, left), self._build_column(n, right)) for n in names
        )

    def match_basket(self, left: str, right: str) -> exp.Expr:
        return syntax.build_and(
            [
                syntax.match_keys("tid", len(self._transaction_items.tid_names), left, right),
                self.match_group(left, right),
            ]
        )

    def _build_column(self, name: str, table: str) -> exp.Expr:
        column = exp.column(name, table)
        return syntax.build_call("as_label", exp.cast(column, "TEXT")) if name in self._as_text else column


class Catalog:
    """The items that can occur in a rule, numbered by descending count in the column `popularity_rank`."""

    def __init__(self, workspace: Workspace, items: Sql, per_names: tuple[str, ...]) -> None:
        """`items` has `per1`.., `item` and `count`."""
        self.workspace, self.per_names, per = workspace, per_names, get_group_columns(per_names)
        self.table = workspace.materialize_template("features/recommender/catalog", items=items, per=per)
        #: Exceeds every popularity rank, so a score and a rank can be packed into one sort key.
        self.radix = self.table.rows + 1
        # `max_score` is the highest score whose sort key fits in 63 bits.
        shared: dict[str, TemplateParameter] = {
            "catalog": self.table,
            "per": per,
            "radix": self.radix,
            "max_score": float(2**30 // self.radix),
        }
        #: The workspace's methods, with the parameters that the recommender's templates share.
        self.render_template = partial(workspace.render_template, **shared)
        self.materialize_template = partial(workspace.materialize_template, **shared)

    def encode_carts(self, transaction_items: TransactionItems) -> Table:
        """The numbered rows of `sql/features/recommender/carts.sql`."""
        conditions = JoinConditions(self.workspace, transaction_items, self.table.name)
        select = self.render_template(
            "features/recommender/carts",
            **get_basket_parameters(transaction_items),
            item_basket=transaction_items.get_basket_columns("l"),
            same_item=conditions.match_item("l", "k"),
            item_in_group=conditions.match_group("l", "k"),
            cart_in_group=conditions.match_group("c", "s"),
        )
        return self.workspace.store_table("carts", select, numbered=True)

    def select_top_k(self, carts: Sql, candidate_scores: Sql, top: int) -> Table:
        """Rows of (cart, rank, popularity_rank, score). `candidate_scores` has (cart, popularity_rank, weight)."""
        render = partial(self.render_template, top=min(top, self.radix))
        scores = render("features/recommender/scores", carts=carts, candidate_scores=candidate_scores)
        top_k = render("features/recommender/top_k", sort_keys=render("features/recommender/top_k_keys", scores=scores))
        return self.workspace.store_table("top_k", top_k, plan="as_written")
