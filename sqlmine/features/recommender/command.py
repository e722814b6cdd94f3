"""The commands that train, use and evaluate a recommender."""

from dataclasses import dataclass

import click

from sqlmine.commands.builders import build_method_command, build_source_command
from sqlmine.features.recommender.api import recommender
from sqlmine.features.recommender.evaluation import EvaluateOptions
from sqlmine.features.recommender.next_baskets import NextBasketEvaluationOptions, NextBasketOptions
from sqlmine.features.recommender.recommendations import RecommendOptions
from sqlmine.features.recommender.steps import CompletionOptions, RecommenderOptions


@dataclass(frozen=True)
class _RecommendCommandOptions(CompletionOptions):
    """The arguments of both `Rules.recommend` and `Recommender.recommend`."""

    call_name = RecommendOptions.call_name
    accepted_arguments = RecommendOptions.accepted_arguments


recommender_command = build_source_command(
    "recommender",
    recommender,
    RecommenderOptions,
    """Train a model that completes carts. Save it with --into, for recommend and evaluate.

    \b
    Example:
      sqlmine recommender order_lines --db shop.duckdb --tid order_id --item product --into model
    """,
)

recommend_command = build_method_command(
    "recommend",
    _RecommendCommandOptions,
    click.Argument(["source"], metavar="CARTS"),
    """Suggest items for each cart, from a recommender or rules saved with --into.

    \b
    Example:
      sqlmine recommend model carts --db shop.duckdb --tid cart_id --item product
    """,
)

evaluate_command = build_method_command(
    "evaluate",
    EvaluateOptions,
    click.Argument(["source"]),
    """Measure the leave-one-out hit rate of a saved recommender or saved rules.

    SOURCE should contain baskets that were not in the training data.

    \b
    Example:
      sqlmine evaluate model order_lines --db shop.duckdb --where "day >= '2026-03-01'"
    """,
)

recommend_next_basket_command = build_method_command(
    "recommend_next_basket",
    NextBasketOptions,
    click.Argument(["customers"], nargs=-1),
    """Predict what each customer buys next, from a recommender saved with --customer and --time.

    CUSTOMERS are IDs. Default: all of the model's customers.

    \b
    Example:
      sqlmine recommend-next-basket model --db shop.duckdb --output next_baskets.csv
    """,
)

evaluate_next_basket_command = build_method_command(
    "evaluate_next_basket",
    NextBasketEvaluationOptions,
    click.Argument(["source"]),
    """Measure how much of each customer's first basket in SOURCE a saved recommender predicts.

    \b
    Example:
      sqlmine evaluate-next-basket model order_lines --db shop.duckdb --where "day >= '2026-03-01'"
    """,
)
