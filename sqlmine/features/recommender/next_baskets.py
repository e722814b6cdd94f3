"""`.recommend_next_basket` and `.evaluate_next_basket`."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from sqlglot import exp
lazy import pyarrow as pa

from sqlmine.errors import InputError
from sqlmine.execution.follow_up import execute_follow_up, execute_without_source
from sqlmine.execution.inheritance import parse_call
from sqlmine.execution.publishing import RunOutput, publish_rows
from sqlmine.execution.result_table import ResultTable
from sqlmine.extensions.context import InputTransactions, MiningContext
from sqlmine.extensions.result_kind import ResultKind
from sqlmine.features.recommender.completion import CartCompletions, complete_carts
from sqlmine.features.recommender.evaluation import measure_recall, publish_metrics, select_popular_items
from sqlmine.features.recommender.history import Blend, CustomerModel, require_histories, split_model
from sqlmine.features.recommender.history_weights import store_visits
from sqlmine.features.recommender.item_filter import ItemFilter, ItemFilterOptions
from sqlmine.features.recommender.scoring import JoinConditions
from sqlmine.features.recommender.steps import VisitOptions
from sqlmine.features.recommender.validation_cases import build_product_predicate
from sqlmine.options import SELECTION, SOURCE, Options, declare_option, validate_items, validate_positive_integer
from sqlmine.sources.transaction_items import TransactionItems, get_group_columns
from sqlmine.templates.fragments import Sql
from sqlmine.workspace import Workspace

# A next basket is the completion of an empty cart, in which only the history counts.
_HISTORY_ONLY = Blend(boost=0.0, history_offset=1.0)
NEXT_BASKETS = ResultKind(
    "next_baskets",
    noun="recommendation",
    columns=("customer", "item", "rank", "score"),
    order={"customer": "ASC", "rank": "ASC"},
    item_columns=("item",),
)
NEXT_BASKET_EVALUATION = ResultKind(
    "next_basket_evaluation",
    noun="evaluation",
    columns=("customers", "recall", "hit_rate", "own_history_recall", "best_seller_recall"),
    order={"customers": "ASC"},
)


@dataclass(frozen=True)
class NextBasketOptions(ItemFilterOptions, Options):
    call_name = "next baskets"
    accepted_arguments = ("max_rows", "progress")
    common_arguments = ("top",)

    top: int = declare_option(SELECTION, validate_positive_integer, "Number of recommendations per customer.", 10)


@dataclass(frozen=True)
class NextBasketEvaluationOptions(VisitOptions):
    call_name = "evaluate_next_basket"
    accepted_arguments = (SOURCE, "max_rows", "progress")
    excluded_arguments = ("n_transactions",)
    common_arguments = ("where", "top")

    top: int = declare_option(SELECTION, validate_positive_integer, "Number of recommendations per customer.", 10)


def recommend_next_baskets(model: ResultTable, customers: object, arguments: dict[str, Any]) -> ResultTable:
    require_histories(model, "recommend_next_basket")
    options, item_filter = NextBasketOptions.parse_arguments(arguments), ItemFilter(model)

    def publish_next_baskets(context: MiningContext) -> RunOutput:
        workspace = context.workspace
        carts = _build_empty_carts(workspace, model, _select_customers(workspace, model, customers))
        popular_items, customer_model = _split_histories(workspace, model)
        popular_items = item_filter.filter_rows(workspace, popular_items, "consequent")
        completed = complete_carts(workspace, popular_items, carts, options.top, customer_model)
        rows = workspace.render_sql("SELECT *, tid1 AS customer FROM $rows AS r", rows=completed.rows)
        context = replace(context, input_transactions=InputTransactions(carts, carts))
        return publish_rows(
            context, rows, statistics=model.description.statistics, notes=[_describe_customers(completed)]
        )

    return execute_without_source(model, NEXT_BASKETS, options, publish_next_baskets, item_filter.read_sources)


def evaluate_next_baskets(model: ResultTable, source: object, arguments: dict[str, Any]) -> ResultTable:
    require_histories(model, "evaluate_next_basket")
    parameters = model.description.parameters
    inherited = {name: parameters.get(name) for name in ("customer", "time", "item")}
    if parameters["tid"] != [parameters["customer"], parameters["time"]]:
        inherited["tid"] = parameters["tid"]
    options = parse_call(NextBasketEvaluationOptions, source, arguments, model, inherited)

    def evaluate_baskets(context: MiningContext) -> RunOutput:
        workspace = context.workspace
        baskets = _store_first_baskets(workspace, context.transaction_items)
        customers = workspace.render_sql("SELECT *, tid1 AS customer FROM $baskets AS b", baskets=baskets.select)
        carts = _build_empty_carts(workspace, model, customers)
        popular_items, customer_model = _split_histories(workspace, model)
        completed = complete_carts(workspace, popular_items, carts, options.top, customer_model)
        metrics = [*measure_recall(workspace, baskets, completed.rows)]
        # The baselines rank by the customer's number of purchases, and by popularity alone.
        select = (
            "SELECT $per, customer, antecedent, consequent, CAST($weight AS DOUBLE) AS weight, count FROM $rows AS m"
        )
        reweight = partial(workspace.render_sql, select, per=context.get_group_columns())
        own_history = replace(customer_model, history=reweight(weight=Sql("count"), rows=customer_model.history))
        for history in (own_history, None):
            baseline = complete_carts(workspace, reweight(weight=0, rows=popular_items), carts, options.top, history)
            metrics.append(measure_recall(workspace, baskets, baseline.rows)[1])
        return publish_metrics(context, metrics, [_describe_customers(completed)])

    return execute_follow_up(
        model, NEXT_BASKET_EVALUATION, source, options, evaluate_baskets, options.get_extra_columns()
    )


def _split_histories(workspace: Workspace, model: ResultTable) -> tuple[Sql, CustomerModel]:
    shared_rows, customer_model = split_model(workspace, model)
    assert customer_model
    return select_popular_items(workspace, shared_rows), replace(customer_model, blend=_HISTORY_ONLY)


def _describe_customers(completed: CartCompletions) -> str:
    note = f"Customers with a history in the model: {completed.known_customer_count:,} of {completed.cart_count:,}."
    return note if completed.known_customer_count == completed.cart_count else f"{note} The others get best-sellers."


def _select_customers(workspace: Workspace, model: ResultTable, customers: object) -> Sql:
    """Rows with the group columns and `customer`. A requested customer is in every group."""
    rows = model.select_rows(workspace)
    if customers is None:
        return rows
    # Iterating over a frame yields its column names, which would pass for unknown customers.
    if hasattr(customers, "columns"):
        raise InputError("customers must be an ID or a list of IDs, not a table. Pass its column of IDs.")
    try:
        requested = pa.table({"customer": validate_items("customers", customers)})
    except pa.ArrowException, OverflowError:
        raise InputError("customers must be IDs of one type.") from None
    if not requested.num_rows:
        return workspace.render_sql("SELECT * FROM $rows AS m WHERE FALSE", rows=rows)
    return workspace.render_template(
        "features/recommender/requested_customers",
        per=get_group_columns(model.per_names),
        rows=rows,
        requested=workspace.upload_rows(requested),
    )


def _build_empty_carts(workspace: Workspace, model: ResultTable, customers: Sql) -> TransactionItems:
    columns = [*get_group_columns(model.per_names)[: len(model.per_names)], exp.column("customer")]
    table = workspace.materialize_template(
        "features/recommender/empty_carts", model=model.table, columns=columns, customers=customers
    )
    item = next(column for column in workspace.engine.get_columns(table.name) if column.name == "item")
    return TransactionItems(table.name, item, ("customer",), model.per_names)


def _store_first_baskets(workspace: Workspace, transaction_items: TransactionItems) -> TransactionItems:
    products = workspace.render_sql(
        "SELECT * FROM $transaction_items AS l WHERE item IS NOT NULL AND $is_product",
        transaction_items=transaction_items.select,
        is_product=build_product_predicate(workspace, transaction_items),
    )
    table = workspace.materialize_template(
        "features/recommender/first_baskets",
        transaction_items=products,
        visits=store_visits(workspace, replace(transaction_items, select=products)),
        per=get_group_columns(transaction_items.per_names, "v"),
        same_basket=JoinConditions(workspace, transaction_items).match_basket("l", "v"),
    )
    if not table.rows:
        raise InputError("evaluate_next_basket needs a row with a customer, a time and an item; the source has none.")
    return replace(transaction_items, select=table.name, tid_names=("customer",), extras={})
