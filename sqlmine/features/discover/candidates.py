"""Generates candidate bundles from the training set: seed pairs, extended by the items that co-occur with them.

The estimates are not reported, so they may be approximate. The candidates only have to include the true bundles.
"""

from dataclasses import replace

from sqlmine.extensions.categories import filter_category_pairs
from sqlmine.extensions.context import MiningContext
from sqlmine.features.discover.holdout_split import HoldoutSplit
from sqlmine.mining import Miner, count_items, encode_baskets
from sqlmine.options import Options
from sqlmine.templates.fragments import Sql, Table, TemplateParameter
from sqlmine.workspace import Workspace

#: The minimum effect size. On large data a tiny excess is significant, but may be the error of the model.
MIN_LIFT = 1.2

# Corresponds to a p-value of about 0.01. A weaker candidate is unlikely to be confirmed.
_MIN_LOG_LIKELIHOOD_RATIO = 3
_SEEDS_PER_BUNDLE = 20
_MIN_SEED_LIMIT = 1000
_PAIR_OPTIONS = Options(min_count=3, min_support=0.00005, max_length=2)
# A basket is excluded if its size exceeds both this size and this multiple of its group's median size.
_MIN_OUTLIER_SIZE, _MEDIAN_RATIO = 50, 8
# The rarest seed occurs about 12 times in this many baskets, so a larger sample adds no seeds.
_MAX_TRAINING_BASKETS = 250_000
# The number of baskets sampled per seed to find its extension items.
_SEED_SAMPLE_SIZE = 300


def build_log_likelihood_ratio(workspace: Workspace, expected: Sql) -> Sql:
    """The Poisson log-likelihood ratio of the mean `count` against the mean `expected`."""
    return workspace.render_sql("count * ln(count / $expected) - count + $expected", expected=expected)


def generate_candidates(context: MiningContext, split: HoldoutSplit) -> Table:
    """Numbered rows of (grp, items, length). The seeds satisfy the item and category constraints of `context`."""
    workspace, options, predicate = context.workspace, context.options, context.build_item_predicate()
    thresholds: dict[str, TemplateParameter] = {
        "log_likelihood_ratio": build_log_likelihood_ratio(workspace, Sql("expected_count")),
        "min_log_likelihood_ratio": _MIN_LOG_LIKELIHOOD_RATIO,
        "min_lift": MIN_LIFT,
    }
    with workspace.open_scope() as retained_tables:
        baskets = workspace.materialize_template(
            "features/discover/training_baskets",
            baskets=split.baskets,
            groups=split.groups,
            max_baskets=_MAX_TRAINING_BASKETS,
            min_outlier_size=_MIN_OUTLIER_SIZE,
            median_ratio=_MEDIAN_RATIO,
        )
        rates = workspace.materialize_template(
            "features/discover/item_rates", baskets=baskets, items=split.items, predicate=predicate
        )
        max_seeds = max(_SEEDS_PER_BUNDLE * (options.top or 0), _MIN_SEED_LIMIT)
        pairs = filter_category_pairs(context, _count_frequent_pairs(split, baskets), split.items, "a", "b")
        best_pairs = workspace.render_template(
            "features/discover/seeds",
            pairs=pairs,
            rates=rates,
            groups=split.groups,
            max_baskets=_MAX_TRAINING_BASKETS,
            max_seeds=max_seeds,
            **thresholds,
        )
        seeds = workspace.store_table("seeds", best_pairs, numbered=True)

        workspace.progress.set_status(f"growing {seeds.rows:,} pairs into bundles")
        (row_count,) = workspace.fetch_integers(
            "features/discover/extension_cost", baskets=baskets, seeds=seeds, sample_size=_SEED_SAMPLE_SIZE
        )
        workspace.budget.check_work(row_count, "Growing pairs into bundles", "items of their baskets")
        extensions = workspace.materialize_template(
            "features/discover/seed_extensions",
            baskets=baskets,
            seeds=seeds,
            rates=rates,
            sample_size=_SEED_SAMPLE_SIZE,
            **thresholds,
        )
        candidates = workspace.render_template(
            "features/discover/candidates",
            seeds=seeds,
            extensions=extensions,
            min_length=options.effective_min_length,
            max_length=options.max_length or 2,
        )
        retained_tables.append(workspace.store_table("candidates", candidates, numbered=True))
    return retained_tables[0]


def _count_frequent_pairs(split: HoldoutSplit, baskets: Table) -> Sql:
    """Rows of (a, b, count)."""
    workspace = split.workspace
    transaction_items = split.unnest_baskets(
        workspace.render_sql("SELECT grp AS per1, id AS tid1, items FROM $baskets AS b", baskets=baskets)
    )
    transaction_items = transaction_items if split.source.per_names else replace(transaction_items, per_names=())
    encoded = encode_baskets(workspace, count_items(workspace, transaction_items, _PAIR_OPTIONS), _PAIR_OPTIONS)
    miner = Miner(workspace, encoded, _PAIR_OPTIONS)
    miner.run_passes()
    if len(miner.levels) < 2:
        return workspace.render_sql("SELECT 0 AS a, 0 AS b, 1 AS count WHERE FALSE")
    return workspace.render_template("features/discover/pairs", frequent=miner.levels[1].table, items=encoded.items)
