"""Trains the customers' histories: each customer's last visit is held out to choose the hyperparameters.

    next_basket_score = sum(decay ^ visits_ago) * repeat_rate ^ exponent + popularity * recent_support
    combined_score = cart_score + next_basket_score * (boost * cart_score + offset)

repeat_rate is (repeat buyers + 1) / (buyers + 10), and recent_support is the support in each customer's last three
baskets. The defaults apply with fewer than `_MIN_CUSTOMERS` returning customers.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import product

from sqlmine.features.basket_views import select_timed_items
from sqlmine.features.recommender.history import Blend, Histories, build_blended_score
from sqlmine.features.recommender.scoring import JoinConditions
from sqlmine.features.recommender.validation_cases import create_validation_cases
from sqlmine.features.recommender.weights import (
    MAX_CASE_LENGTH,
    VALIDATION_TOP,
    Learner,
    Setting,
    fetch_lead_bounds,
    store_settings,
)
from sqlmine.mining.sampling import build_random_key
from sqlmine.sources.transaction_items import TransactionItems, get_group_columns, match_groups
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Sql, Table
from sqlmine.workspace import Workspace

_MIN_CUSTOMERS, _MAX_CUSTOMERS, _VALIDATION_ROWS = 30, 5000, 300_000
_WEIGHT_UNIT = 2.0**-24


@dataclass(frozen=True)
class HistorySetting:
    """The hyperparameters of `sql/features/recommender/history_weights.sql`, and the weight of recent popularity."""

    decay: float
    repeat_exponent: float
    popularity: float


# The first of each list is the default.
_DECAYS = (0.95, 1.0, 0.85, 0.6)
_SETTINGS = [HistorySetting(*values) for values in product(_DECAYS, (0.0, 0.5), (0.5, 3.0, 10.0, 30.0))]
_BLENDS = [Blend(*values) for values in product((0.3, 0.0, 2.0, 10.0), (0.02, 0.0003, 0.003, 0.1, 0.5))]


def store_visits(workspace: Workspace, transaction_items: TransactionItems) -> Table:
    """`transaction_items` have the extra columns `customer` and `time`."""
    rows = select_timed_items(workspace, transaction_items)
    if not transaction_items.per_names:
        rows = workspace.render_sql("SELECT *, 0 AS per1 FROM $rows AS l", rows=rows)
    return workspace.materialize_template(
        "features/recommender/visits",
        transaction_items=rows,
        per=get_group_columns(transaction_items.per_names),
        tids=transaction_items.get_tid_columns(),
        tids_descending=[tid.desc() for tid in transaction_items.get_tid_columns()],
        has_tid=transaction_items.has_tid,
    )


class HistoryLearner:
    def __init__(self, learner: Learner, transaction_items: TransactionItems) -> None:
        workspace = self.workspace = learner.workspace
        self._learner, self._catalog, self._transaction_items = learner, learner.catalog, transaction_items
        workspace.progress.set_status("sorting visits")
        visits, conditions = store_visits(workspace, transaction_items), JoinConditions(workspace, transaction_items)
        self._purchases = self._catalog.materialize_template(
            "features/recommender/purchases",
            transaction_items=transaction_items.select,
            visits=visits,
            same_basket=conditions.match_basket("l", "v"),
            same_group=conditions.match_group("l", "k"),
        )
        self._render = partial(self._catalog.render_template, visits=visits, purchases=self._purchases)
        self._materialize = partial(self._catalog.materialize_template, visits=visits, purchases=self._purchases)
        (self.customer_count,) = workspace.fetch_one("SELECT count(*) FROM $v AS v WHERE age = 0", v=visits)

    def select_settings(self, rule_setting: Setting) -> tuple[HistorySetting, Blend]:
        workspace, per_names = self.workspace, self._transaction_items.per_names
        sample_size = _VALIDATION_ROWS * self.customer_count // max(self._purchases.rows, 1)
        with workspace.open_scope():
            customers = self._materialize(
                "features/recommender/validation_customers",
                same_group=match_groups(per_names, "v", "g"),
                random_key=build_random_key(workspace, 0, Sql("v.customer_code")),
                customer_count=min(max(sample_size, _MIN_CUSTOMERS), _MAX_CUSTOMERS),
            )
            if customers.rows < _MIN_CUSTOMERS:
                return _SETTINGS[0], _BLENDS[0]
            workspace.progress.set_status(f"choosing weights on {customers.rows:,} customers")
            purchases = self._materialize("features/recommender/sampled_purchases", customers=customers)
            statistics = self._store_item_statistics(age=1)
            setting = self._select_history_setting(customers, purchases, statistics)
            histories = self._build_histories(purchases, statistics, setting, age=1)
            return setting, self._select_blend(customers, purchases, histories, rule_setting)

    def extend_model(self, model: Sql, setting: HistorySetting) -> Sql:
        histories = self._build_histories(self._purchases, self._store_item_statistics(age=0), setting, age=0)
        per_names = self._transaction_items.per_names
        return self._render(
            "features/recommender/customer_model",
            model=model,
            history=histories.history,
            popularity=histories.popularity,
            model_per=get_group_columns(per_names, "m"),
            catalog_per=get_group_columns(per_names, "k"),
            same_group=match_groups(per_names, "k", "m"),
        )

    def _store_item_statistics(self, age: int) -> Table:
        same_group = match_groups(self._transaction_items.per_names, "k", "g")
        return self._materialize("features/recommender/item_statistics", same_group=same_group, age=age)

    def _build_histories(self, purchases: Table, statistics: Table, setting: HistorySetting, age: int) -> Histories:
        parameters = {"statistics": statistics, "unit": _WEIGHT_UNIT, **asdict(setting)}
        history = self._render("features/recommender/history_weights", purchases=purchases, age=age, **parameters)
        weights = self.workspace.render_sql(
            "SELECT popularity_rank, ceil(recent_share * $popularity / $unit) * $unit AS weight FROM $statistics AS s",
            **parameters,
        )
        return Histories(self._catalog, history, self._materialize("features/recommender/popularity", weights=weights))

    def _select_history_setting(self, customers: Table, purchases: Table, statistics: Table) -> HistorySetting:
        workspace, settings, scores = self.workspace, store_settings(self.workspace, _SETTINGS), []
        no_scores = workspace.render_sql(
            "SELECT 0 AS cart, 0 AS popularity_rank, CAST(0 AS DOUBLE) AS weight WHERE FALSE"
        )
        for decay in _DECAYS:
            histories = self._build_histories(purchases, statistics, HistorySetting(decay, 0.0, 1.0), age=1)
            evidence = histories.select_evidence(customers.name, no_scores, VALIDATION_TOP)
            scores.append(
                workspace.render_template(
                    "features/recommender/next_basket_scores",
                    evidence=workspace.store_table("evidence", evidence),
                    statistics=statistics,
                    purchases=purchases,
                    settings=settings,
                    decay=decay,
                )
            )
        return self._select_best(_SETTINGS, syntax.build_union(scores), customers)

    def _select_blend(self, customers: Table, purchases: Table, histories: Histories, rule_setting: Setting) -> Blend:
        workspace = self.workspace
        last_baskets = self._render(
            "features/recommender/last_baskets", purchases=purchases, customers=customers, max_length=MAX_CASE_LENGTH
        )
        transaction_items = replace(self._transaction_items, select=last_baskets, tid_names=("customer",), extras={})
        cases, rule_scores = self._learner.score_cases(
            create_validation_cases(workspace, transaction_items, 0), rule_setting
        )
        select = "SELECT *, case_id AS cart, tid1 AS customer_code, 1 AS target_count FROM $cases AS c"
        carts = workspace.store_table("carts", workspace.render_sql(select, cases=cases))
        scores = workspace.render_template(
            "features/recommender/blend_scores",
            evidence=workspace.store_table(
                "evidence", histories.select_evidence(carts.name, rule_scores, VALIDATION_TOP)
            ),
            carts=carts,
            settings=store_settings(workspace, _BLENDS),
            score=build_blended_score(self._catalog, Sql("s.boost"), Sql("s.history_offset")),
        )
        # The rank matters: carts get short lists, and in a small catalog nearly every blend hits within the top.
        return self._select_best(_BLENDS, scores, carts, workspace.render_sql("($top + 1 - rank)", top=VALIDATION_TOP))

    def _select_best[T](self, settings: Sequence[T], scores: Sql, carts: Table, points: Sql | int = 1) -> T:
        """The setting whose lead in recall over the first is highest, after one standard error is subtracted."""
        render = partial(self._render, setting_count=len(settings), top=VALIDATION_TOP)
        keys = render(
            "features/recommender/top_k_keys", scores=render("features/recommender/setting_keys", scores=scores)
        )
        recalls = render("features/recommender/recall_points", sort_keys=keys, carts=carts, points=points)
        bounds = fetch_lead_bounds(self.workspace, recalls, baseline=0, z_score=1)
        return settings[max(sorted(bounds), key=bounds.__getitem__, default=0)]
