"""`Rules.recommend`: the next items for a table of carts."""

from dataclasses import dataclass
from typing import Any

from sqlmine.execution.follow_up import execute_follow_up
from sqlmine.execution.inheritance import parse_call
from sqlmine.execution.publishing import RunOutput, publish_rows
from sqlmine.execution.result_table import ResultTable
from sqlmine.extensions.context import MiningContext
from sqlmine.extensions.result_kind import ResultKind
from sqlmine.features.basket_views import get_basket_parameters
from sqlmine.features.recommender.item_filter import ItemFilter, ItemFilterOptions
from sqlmine.features.recommender.prediction import find_prediction_target
from sqlmine.features.recommender.rule_matching import build_recommendations
from sqlmine.options import SELECTION, SOURCE, Options, declare_option, validate_positive_integer

RECOMMENDATIONS = ResultKind(
    "recommendations",
    noun="recommendation",
    columns=("item", "rank", "confidence", "lift", "antecedent"),
    order={"rank": "ASC"},
    item_columns=("item", "antecedent"),
)


@dataclass(frozen=True)
class RecommendOptions(ItemFilterOptions, Options):
    call_name = "recommend"
    accepted_arguments = (SOURCE, "taxonomy", "labels", "max_rows", "progress")
    excluded_arguments = ("n_transactions",)

    top: int = declare_option(SELECTION, validate_positive_integer, "Maximum number of recommendations per cart.", 5)


def recommend_from_rules(rules: ResultTable, carts: object, arguments: dict[str, Any]) -> ResultTable:
    options = parse_call(RecommendOptions, carts, arguments, rules)
    item_filter, target = ItemFilter(rules), find_prediction_target(rules)

    def publish_recommendations(context: MiningContext) -> RunOutput:
        workspace, transaction_items = context.workspace, context.transaction_items
        notes = []
        if target:
            transaction_items = target.mask_items(workspace, transaction_items)
            notes.append(f"The rules predict {target.format_name()}, so a cart's own value is left out.")
        with workspace.engine.use_snapshot():
            rows = workspace.store_table(
                "recommended",
                build_recommendations(
                    workspace, rules.select_rows(workspace), transaction_items, options.top, item_filter
                ),
            )
            (cart_count,) = workspace.fetch_integers(
                "features/recommender/cart_count", **get_basket_parameters(transaction_items)
            )
        (served_count,) = workspace.fetch_one("SELECT count(*) FROM $rows AS r WHERE rank = 1", rows=rows)
        note = f"Served {served_count:,} of {cart_count:,} {'cart' if cart_count == 1 else 'carts'}."
        if served_count < cart_count and not target:
            note += " No rule adds an item to the others; sqlmine.recommender serves every cart."
        return publish_rows(context, rows, with_tids=True, notes=[*notes, note])

    return execute_follow_up(
        rules,
        RECOMMENDATIONS,
        carts,
        options,
        publish_recommendations,
        (),
        item_filter.read_sources,
        target.attributes if target else (),
    )
