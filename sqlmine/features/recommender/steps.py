"""`recommender` and its `.recommend`."""

from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Self

from sqlmine.execution.follow_up import execute_follow_up
from sqlmine.execution.inheritance import parse_call
from sqlmine.execution.publishing import RunOutput, publish_rows
from sqlmine.execution.result_table import ResultTable
from sqlmine.extensions.context import MiningContext
from sqlmine.extensions.result_kind import ResultKind
from sqlmine.features.companions.pairs import run_first_pass
from sqlmine.features.recommender.completion import complete_carts
from sqlmine.features.recommender.history import require_histories, split_model
from sqlmine.features.recommender.history_weights import HistoryLearner
from sqlmine.features.recommender.item_filter import ItemFilter, ItemFilterOptions
from sqlmine.features.recommender.weights import MAX_BASKET_LENGTH, NO_RULES, Learner, Setting, sample_validation_cases
from sqlmine.options import (
    RUNNING,
    SELECTION,
    SOURCE,
    THRESHOLDS,
    Conflicts,
    Options,
    declare_option,
    validate_column_name,
    validate_positive_integer,
)
from sqlmine.sources.transaction_items import ExtraColumn

RECOMMENDER = ResultKind(
    "recommender",
    noun="weighted rule",
    columns=("antecedent", "consequent", "weight", "count", "confidence", "lift"),
    order={"weight": "DESC", "count": "DESC", "antecedent": "ASC", "consequent": "ASC"},
    item_columns=("antecedent", "consequent"),
    public_class="Recommender",
)
COMPLETIONS = ResultKind(
    "completions",
    noun="recommendation",
    columns=("item", "rank", "score", "because"),
    order={"rank": "ASC"},
    item_columns=("item", "because"),
)


@dataclass(frozen=True)
class CustomerOptions(Options):
    customer: str | None = declare_option(
        SOURCE, validate_column_name, "The column that identifies the customer, whose history then counts."
    )

    def get_extra_columns(self) -> list[ExtraColumn]:
        return [ExtraColumn("customer", self.customer)] if self.customer else []


@dataclass(frozen=True)
class VisitOptions(CustomerOptions):
    time: str | None = declare_option(
        SOURCE, validate_column_name, "The date, timestamp or number of the visit: a column or a SQL expression."
    )

    def apply_defaults(self) -> Self:
        """With no `tid`, a basket is a customer's rows at one time."""
        return replace(self, tid=self.tid or tuple(filter(None, [self.customer, self.time])))

    def get_conflicts(self) -> Conflicts:
        return [
            (self.customer and not self.time, "customer needs time: the column that orders a customer's baskets."),
            (self.time and not self.customer, "time needs customer: the column that identifies the customer."),
            (self.time and self.customer == self.time, "customer and time must be different columns."),
            *super().get_conflicts(),
        ]

    def get_extra_columns(self) -> list[ExtraColumn]:
        return [*super().get_extra_columns(), ExtraColumn("time", self.time, "typed")] if self.time else []


@dataclass(frozen=True)
class RecommenderOptions(VisitOptions):
    call_name = "a recommender"
    accepted_arguments = (SOURCE, RUNNING, "labels", "per", "excludes", "only")
    common_arguments = ("tid", "item", "customer", "time", "excludes", "labels")

    min_count: int = declare_option(
        THRESHOLDS, validate_positive_integer, "Minimum number of baskets that support a rule.", 2
    )
    top: int = declare_option(
        SELECTION, validate_positive_integer, "Maximum rules per item. More rules slow down recommend.", 15
    )


@dataclass(frozen=True)
class CompletionOptions(ItemFilterOptions, CustomerOptions):
    call_name = "a recommender"
    accepted_arguments: ClassVar[tuple[str, ...]] = (SOURCE, "labels", "max_rows", "progress")
    excluded_arguments = ("n_transactions",)

    top: int = declare_option(SELECTION, validate_positive_integer, "Maximum number of recommendations per cart.", 5)


def train_recommender(context: MiningContext, options: RecommenderOptions) -> RunOutput:
    workspace, transaction_items = context.workspace, context.transaction_items
    with workspace.engine.use_snapshot():
        # An item below min_count may still be needed to pad a recommendation list.
        item_counts, baskets = run_first_pass(context, replace(options, min_count=1), needs_lists=True)
        select = "SELECT * FROM $rows AS l WHERE $predicate"
        rows = workspace.render_sql(select, rows=transaction_items.select, predicate=context.build_item_predicate())
        validation_cases = sample_validation_cases(workspace, replace(transaction_items, select=rows), baskets)
    learner = Learner(workspace, item_counts, baskets, options.top, options.min_count)
    setting = learner.select_setting(validation_cases)
    notes = [_describe_setting(setting)]
    if long_basket_count := sum(count for length, count in baskets.length_counts.items() if length > MAX_BASKET_LENGTH):
        notes.append(f"{long_basket_count:,} basket(s) of over {MAX_BASKET_LENGTH:,} items count toward no pair.")
    model, statistics = learner.build_model(setting), item_counts.source_statistics
    if not options.customer:
        return publish_rows(context, model, statistics=statistics, notes=notes)
    history_learner = HistoryLearner(learner, transaction_items)
    history_setting, blend = history_learner.select_settings(setting)
    notes.append(
        f"Rows with a customer are the histories of {history_learner.customer_count:,} customers:"
        f" decay {history_setting.decay:g}, repeat exponent {history_setting.repeat_exponent:g},"
        f" popularity {history_setting.popularity:g}. In carts: boost {blend.boost:g}, offset {blend.history_offset:g}."
    )
    output = publish_rows(
        context,
        history_learner.extend_model(model, history_setting),
        dict.fromkeys([*RECOMMENDER.columns, "customer"]),
        statistics=statistics,
        notes=notes,
        order={"antecedent": "ASC", "customer": "ASC", "weight": "DESC", "count": "DESC", "consequent": "ASC"},
    )
    return replace(output, details={"blend": asdict(blend)})


def _describe_setting(setting: Setting) -> str:
    if setting == NO_RULES:
        return "Pair rules completed these baskets no better than best-sellers, so the table has only those."
    return (
        f"Weights: damping {setting.damping:g}, sharpness {setting.sharpness:g}."
        " Rows with no antecedent are the best-sellers that fill a list."
    )


def recommend_from_model(model: ResultTable, carts: object, arguments: dict[str, Any]) -> ResultTable:
    options, item_filter = parse_call(CompletionOptions, carts, arguments, model), ItemFilter(model)
    if options.customer:
        require_histories(model, "customer")

    def publish_completions(context: MiningContext) -> RunOutput:
        rows, customer_model = split_model(context.workspace, model)
        rows = item_filter.filter_rows(context.workspace, rows, "consequent")
        customer_model = customer_model if options.customer else None
        completed = complete_carts(context.workspace, rows, context.transaction_items, options.top, customer_model)
        detail = (
            f"{completed.known_customer_count:,} of them with a customer's history"
            if options.customer
            else f"{completed.scored_count:,} of them by rules"
        )
        return publish_rows(context, completed.rows, with_tids=True).add_notes(
            f"Served {completed.served_count:,} of {completed.cart_count:,} carts, {detail}."
        )

    return execute_follow_up(
        model, COMPLETIONS, carts, options, publish_completions, options.get_extra_columns(), item_filter.read_sources
    )
