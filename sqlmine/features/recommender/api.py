"""The `recommender` function and its result class."""

from functools import partial
from typing import Unpack

from sqlmine.execution.inheritance import parse_call
from sqlmine.execution.run import execute_run
from sqlmine.features.docstrings import document_arguments
from sqlmine.features.recommender.evaluation import Model
from sqlmine.features.recommender.next_baskets import evaluate_next_baskets, recommend_next_baskets
from sqlmine.features.recommender.steps import RECOMMENDER, RecommenderOptions, recommend_from_model, train_recommender
from sqlmine.results.result import Result
lazy from sqlmine.features.keywords import (
    Column,
    Columns,
    CompletionKeywords,
    NextBasketEvaluationKeywords,
    NextBasketKeywords,
    RecommenderKeywords,
)


class Recommender(Model):
    """Weighted rules from one item to another. The rows with no antecedent are the most frequent items."""

    def recommend(
        self,
        source: object,
        tid: Columns | None = None,
        item: Column | None = None,
        top: int = 5,
        **arguments: Unpack[CompletionKeywords],
    ) -> Result:
        """For each cart in `source`, the `top` items not in it, ranked by the total weight of the matching rules."""
        return Result(
            recommend_from_model(self._open_table, source, {"tid": tid, "item": item, "top": top, **arguments})
        )

    def recommend_next_basket(
        self, customers: object = None, top: int = 10, **arguments: Unpack[NextBasketKeywords]
    ) -> Result:
        """The `top` items that each of `customers`, an ID or a list, will buy next. Default: all of the model's."""
        return Result(recommend_next_baskets(self._open_table, customers, {"top": top, **arguments}))

    def evaluate_next_basket(
        self, source: object, top: int = 10, **arguments: Unpack[NextBasketEvaluationKeywords]
    ) -> Result:
        """Predict each customer's first basket in `source`, and measure the share of it in the `top` items."""
        return Result(evaluate_next_baskets(self._open_table, source, {"top": top, **arguments}))


@document_arguments(RecommenderOptions)
def recommender(source: object, con: object = None, **arguments: Unpack[RecommenderKeywords]) -> Recommender:
    """Train an item-to-item model that completes carts. With `customer` and `time`, it predicts next baskets too."""
    options = parse_call(RecommenderOptions, source, arguments)
    train = partial(train_recommender, options=options)
    return Recommender(execute_run(RECOMMENDER, con, source, options, train, options.get_extra_columns()))
