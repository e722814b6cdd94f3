"""`.evaluate`: the leave-one-out hit rate of rules or a recommender."""

from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from typing import Unpack

from sqlmine.errors import InputError
from sqlmine.execution.follow_up import execute_follow_up
from sqlmine.execution.inheritance import parse_call
from sqlmine.execution.publishing import RunOutput, publish_rows
from sqlmine.execution.result_table import ResultTable
from sqlmine.extensions.context import MiningContext
from sqlmine.extensions.result_kind import RULES, ResultKind
from sqlmine.features.basket_views import get_basket_parameters
from sqlmine.features.recommender.completion import complete_carts
from sqlmine.features.recommender.history import require_histories, split_model
from sqlmine.features.recommender.prediction import PredictionTarget, find_prediction_target
from sqlmine.features.recommender.rule_matching import build_recommendations
from sqlmine.features.recommender.scoring import JoinConditions
from sqlmine.features.recommender.steps import CustomerOptions
from sqlmine.features.recommender.validation_cases import build_product_predicate, create_validation_cases
from sqlmine.options import SELECTION, SOURCE, Options, declare_option, validate_integer, validate_positive_integer
from sqlmine.results.result import Result
from sqlmine.sources.transaction_items import TransactionItems, get_group_columns
from sqlmine.templates.fragments import Sql
from sqlmine.workspace import Workspace
lazy from sqlmine.features.keywords import EvaluateKeywords

EVALUATION = ResultKind(
    "evaluation",
    noun="evaluation",
    columns=("baskets", "hit_rate", "served", "best_seller_hit_rate"),
    order={"baskets": "ASC"},
)
_BASELINE = ResultKind("sales", noun="product", columns=("antecedent", "consequent", "weight", "count"), order={})


@dataclass(frozen=True)
class EvaluateOptions(CustomerOptions):
    call_name = "evaluate"
    accepted_arguments = (SOURCE, "max_rows", "progress")
    excluded_arguments = ("n_transactions",)
    common_arguments = ("tid", "item", "where", "top")

    top: int = declare_option(
        SELECTION,
        validate_positive_integer,
        "Number of recommendations per basket, or 1 for rules that predict an attribute.",
        10,
    )
    seed: int = declare_option(
        SELECTION, validate_integer, "Random seed that selects each basket's held-out item.", 0, metavar="N"
    )


class Model(Result):
    """The base class of the results that complete carts: rules and recommenders."""

    def evaluate(
        self, source: object, top: int | None = None, seed: int = 0, **arguments: Unpack[EvaluateKeywords]
    ) -> Result:
        """Hold out one item of each basket in `source`, and measure how often the `top` recommendations include it.

        `top` defaults to 10. For rules that predict an attribute, that attribute is held out, and `top` defaults to 1.
        """
        target = find_prediction_target(self._open_table)
        defaults = {"top": 1} if target else {}
        options = parse_call(
            EvaluateOptions, source, {"top": top, "seed": seed, **arguments}, self._open_table, defaults
        )
        return Result(_evaluate_model(self._open_table, source, options, target))


def _evaluate_model(
    model: ResultTable, source: object, options: EvaluateOptions, target: PredictionTarget | None
) -> ResultTable:
    if options.customer:
        require_histories(model, "customer")
    if model.description.has_taxonomy:
        raise InputError("evaluate does not support taxonomy: the held-out item's category would leak into the cart.")

    def evaluate_cases(context: MiningContext) -> RunOutput:
        workspace, top, transaction_items = context.workspace, options.top, context.transaction_items
        rows, customer_model = split_model(workspace, model)
        if target:
            cases = target.create_validation_cases(workspace, transaction_items)
        else:
            cases = create_validation_cases(workspace, transaction_items, options.seed)
        if not cases.count:
            raise InputError("evaluate needs a basket of two or more items, and the source has none.")
        if model.kind is RULES:
            recommended = workspace.store_table(
                "recommended", build_recommendations(workspace, rows, cases.carts, top)
            ).name
        else:
            customer_model = customer_model if options.customer else None
            recommended = complete_carts(workspace, rows, cases.carts, top, customer_model, transaction_items).rows
        (served_count,) = workspace.fetch_one("SELECT count(*) FROM $rows AS r WHERE rank = 1", rows=recommended)
        notes = []
        if baseline:
            baseline_rows = select_popular_items(workspace, split_model(workspace, baseline)[0])
        else:
            baseline_rows = _select_baseline(workspace, transaction_items if target else cases.carts, target)
            notes.append("The rules' source cannot be read again, so the best-sellers are those of these baskets.")
        hit_rate, baseline_hit_rate = (
            measure_recall(workspace, replace(cases.carts, select=cases.hidden), items)[2]
            for items in (recommended, complete_carts(workspace, baseline_rows, cases.carts, top).rows)
        )
        if target:
            notes[:0] = _describe_accuracy(target, top, hit_rate, served_count / cases.count, baseline_hit_rate)
        return publish_metrics(context, [cases.count, hit_rate, served_count / cases.count, baseline_hit_rate], notes)

    def publish_baseline(context: MiningContext) -> RunOutput:
        return publish_rows(context, _select_baseline(context.workspace, context.transaction_items, target))

    baseline = None if model.kind is RULES else model
    with ExitStack() as cleanup:
        if not baseline:
            # Rules do not store their item counts, so these come from their source, if it can be read again.
            with suppress(InputError):
                source_options = Options.restore_parameters(model.get_source_arguments())
                baseline = execute_follow_up(model, _BASELINE, None, source_options, publish_baseline)
                cleanup.callback(baseline.close)
        return execute_follow_up(model, EVALUATION, source, options, evaluate_cases, options.get_extra_columns())


def _describe_accuracy(
    target: PredictionTarget, top: int, hit_rate: float, served: float, baseline: float
) -> list[str]:
    metric, guess = ("accuracy", "value") if top == 1 else (f"top-{top} accuracy", f"{top} values")
    notes = [
        f"Held out {target.format_name()}, so hit_rate is the {metric}: {hit_rate:.1%}.",
        f"Always predicting the commonest {guess} gives {baseline:.1%}.",
    ]
    if 0 < served < 1:
        notes.append(f"A basket that matches no rule counts as wrong. The others have {hit_rate / served:.1%}.")
    return notes


def select_popular_items(workspace: Workspace, model: Sql) -> Sql:
    return workspace.render_sql("SELECT * FROM $model AS m WHERE antecedent IS NULL", model=model)


def measure_recall(workspace: Workspace, baskets: TransactionItems, recommended: Sql) -> tuple[float, ...]:
    """The number of `baskets`, their mean recall, and the hit rate."""
    conditions = JoinConditions(workspace, baskets, recommended)
    select = workspace.render_template(
        "features/recommender/recall",
        baskets=baskets.select,
        recommended=recommended,
        basket=baskets.get_basket_columns("b"),
        same_basket=conditions.match_basket("b", "r"),
        same_item=conditions.match_item("b", "r"),
    )
    return workspace.engine.fetch_one(select)


def publish_metrics(context: MiningContext, metrics: list[float], notes: list[str]) -> RunOutput:
    """Publish one row for all groups. `metrics` are in the order of the result's columns."""
    workspace, ungrouped = context.workspace, replace(context.transaction_items, per_names=())
    columns = [workspace.add_alias(value, name) for value, name in zip(metrics, context.kind.columns, strict=True)]
    row = workspace.render_sql("SELECT $columns", columns=columns)
    return publish_rows(context.replace_transaction_items(ungrouped), row, notes=notes)


def _select_baseline(workspace: Workspace, transaction_items: TransactionItems, target: PredictionTarget | None) -> Sql:
    build_predicate = target.build_predicate if target else build_product_predicate
    return workspace.render_template(
        "features/recommender/popularity_baseline",
        **get_basket_parameters(transaction_items),
        per=transaction_items.get_per_columns() or workspace.add_alias(0, "per1"),
        groups=get_group_columns(transaction_items.per_names),
        is_product=build_predicate(workspace, transaction_items),
    )
