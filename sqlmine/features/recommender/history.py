"""Scores carts with the customers' histories that a recommender's table holds."""

from dataclasses import dataclass

from sqlglot import exp

from sqlmine.errors import InputError
from sqlmine.execution.result_table import ResultTable
from sqlmine.features.basket_views import get_basket_parameters
from sqlmine.features.recommender.scoring import Catalog, JoinConditions
from sqlmine.pattern_counting.type_alignment import cast_to_label
from sqlmine.sources.transaction_items import TransactionItems, match_groups
from sqlmine.templates.fragments import Sql, Table, TemplateParameter
from sqlmine.workspace import Workspace


@dataclass(frozen=True)
class Blend:
    """The hyperparameters of `sql/features/recommender/blended_score.sql`."""

    #: The factor by which a next-basket score amplifies the cart's evidence.
    boost: float
    #: The weight of a next-basket score with no evidence from the cart.
    history_offset: float


@dataclass(frozen=True)
class CustomerModel:
    #: The history rows of a recommender's table.
    history: Sql
    blend: Blend


def split_model(workspace: Workspace, model: ResultTable) -> tuple[Sql, CustomerModel | None]:
    """The rows of `model` that have no customer, and the histories if it was trained with `customer`."""
    if model.kind.name == "recommender" and model.description.filters:
        raise InputError(
            "A filtered recommender lacks the best-sellers, rules or histories that its scores depend on."
            " Use the unfiltered model, and filter its recommendations."
        )
    rows, blend = model.select_rows(workspace), model.description.details.get("blend")
    if not blend:
        return rows, None
    history = workspace.render_sql("SELECT * FROM $rows AS m WHERE customer IS NOT NULL", rows=rows)
    shared = workspace.render_sql("SELECT * FROM $rows AS m WHERE customer IS NULL", rows=rows)
    return shared, CustomerModel(history, Blend(**blend))


def require_histories(model: ResultTable, argument: str) -> None:
    if "blend" not in model.description.details:
        raise InputError(f"{argument} needs a model from recommender(customer=, time=), and this one has no customers.")


def build_blended_score(catalog: Catalog, boost: TemplateParameter, offset: TemplateParameter) -> Sql:
    return catalog.render_template("features/recommender/blended_score", boost=boost, offset=offset, unit=2.0**-32)


@dataclass(frozen=True)
class Histories:
    catalog: Catalog
    #: Rows of (customer_code, popularity_rank, weight).
    history: Sql
    #: The rows of `sql/features/recommender/popularity.sql`.
    popularity: Table

    def select_evidence(self, carts: Sql, candidate_scores: Sql, top: int) -> Sql:
        return self.catalog.render_template(
            "features/recommender/customer_evidence",
            carts=carts,
            candidate_scores=candidate_scores,
            history=self.history,
            popularity=self.popularity,
            top=min(top, self.catalog.radix),
        )

    def blend_scores(self, carts: Sql, candidate_scores: Sql, top: int, blend: Blend) -> Sql:
        return self.catalog.workspace.render_sql(
            "SELECT cart, popularity_rank, $score AS weight FROM $evidence AS e",
            score=build_blended_score(self.catalog, blend.boost, blend.history_offset),
            evidence=self.select_evidence(carts, candidate_scores, top),
        )


def attach_histories(
    catalog: Catalog, shared_rows: Sql, history_rows: Sql, carts: Sql, transaction_items: TransactionItems
) -> tuple[Table, Histories]:
    """Add `customer_code` to `carts`, from the column `customer` of `transaction_items`, and encode the histories."""
    workspace = catalog.workspace
    customer = [*transaction_items.get_per_columns(), exp.column("customer")]
    parameters = get_basket_parameters(transaction_items)
    cart_customers = workspace.materialize_template(
        "features/recommender/cart_customers", **parameters, customer=customer
    )
    (cart_count,) = workspace.fetch_integers(
        "features/recommender/cart_count", **parameters | {"transaction_items": cart_customers}
    )
    if cart_count < cart_customers.rows:
        raise InputError("A cart has more than one customer. Add the customer column to tid.")
    item_in_group = match_groups(catalog.per_names, "k", "m")
    history = catalog.materialize_template(
        "features/recommender/model_history",
        model=history_rows,
        cart_customers=cart_customers,
        customer=customer,
        same_customer=_match_customers(workspace, history_rows, cart_customers.name),
        customer_in_group=JoinConditions(workspace, transaction_items, history_rows).match_group("c", "m"),
        item_in_group=item_in_group,
    )
    weights = catalog.render_template(
        "features/recommender/model_popularity", model=shared_rows, item_in_group=item_in_group
    )
    popularity = catalog.materialize_template("features/recommender/popularity", weights=weights)
    customer_carts = workspace.materialize_template(
        "features/recommender/customer_carts",
        carts=carts,
        cart_customers=cart_customers,
        history=history,
        same_basket=JoinConditions(workspace, transaction_items).match_basket("c", "u"),
    )
    return customer_carts, Histories(catalog, history.name, popularity)


def _match_customers(workspace: Workspace, model: Sql, carts: Sql) -> Sql:
    """Compare `m.customer` and `c.customer`, as text if their kinds differ."""
    left_kind, right_kind = (
        next(column.kind for column in workspace.engine.get_columns(rows) if column.name == "customer")
        for rows in (model, carts)
    )
    left, right = Sql("m.customer"), Sql("c.customer")
    if left_kind != right_kind:
        left, right = cast_to_label(workspace, left, left_kind), cast_to_label(workspace, right, right_kind)
    return workspace.render_sql("$left = $right", left=left, right=right)
