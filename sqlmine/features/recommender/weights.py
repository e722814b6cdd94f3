"""Trains a recommender: mines pair rules, and tunes their weights by leave-one-out validation.

A basket of s items has the weight 16 / (s + 4), and W is the total weight of the baskets with an itemset. For A -> C:

    smoothed_confidence = (W(A, C) - W(A) * support(C) / 2) / (W(A) + 20)
    weight = (smoothed_confidence * (100 / W(C)) ^ damping) ^ sharpness / sqrt(rank)

`damping` penalizes best-sellers, and `sharpness` lets one strong rule outweigh several weak ones. Rule weights are
multiples of 2^-32, so their sums are exact. `DEFAULT_SETTING` applies unless another leads by `_MIN_Z_SCORE` standard
errors on at least `_MIN_CASES` cases. All groups share one setting, which is independent of row order.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from math import comb, sqrt
from typing import Any

from sqlmine.features.companions.pairs import build_pair_rules, select_top_k_rules, store_item_counts
from sqlmine.features.recommender.scoring import Catalog, JoinConditions
from sqlmine.features.recommender.validation_cases import (
    ValidationCases,
    build_product_predicate,
    create_validation_cases,
)
from sqlmine.mining import Baskets, ItemCounts, count_pairs
from sqlmine.mining.sampling import sample_by_count
from sqlmine.sources.transaction_items import TransactionItems, get_group_columns
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Sql, Table, TemplateParameter
from sqlmine.workspace import Workspace

#: A longer basket has millions of pairs and carries almost no information about any of them.
MAX_BASKET_LENGTH = 2000
_ERROR_HINT = "Leave out the longest baskets with where, raise min_count, or raise max_rows."

_MIN_CASES, _MAX_CASES, _VALIDATION_ROWS, MAX_CASE_LENGTH = 200, 5000, 30_000, 200
VALIDATION_TOP = 10
# Basket weights are multiples of this unit, so their sums are exact in any order.
_WEIGHT_UNIT = 2.0**-12
# A setting is significantly better than another if it leads by this many standard errors.
_MIN_Z_SCORE = 1.5


@dataclass(frozen=True)
class Setting:
    """The hyperparameters of `sql/features/recommender/rule_weight.sql`."""

    #: The exponent of the penalty on popular consequents.
    damping: float
    #: The exponent that favors one strong rule over several weak ones.
    sharpness: float


NO_RULES, DEFAULT_SETTING = Setting(0.0, 0.0), Setting(0.1, 1.5)
_SETTINGS = [NO_RULES, DEFAULT_SETTING, *(Setting(d, s) for d in (0.0, 0.2, 0.35) for s in (1.0, 2.5))]


def sample_validation_cases(
    workspace: Workspace, transaction_items: TransactionItems, baskets: Baskets
) -> ValidationCases:
    size = _VALIDATION_ROWS * baskets.basket_count // max(baskets.occurrence_count, 1)
    size = min(max(size, _MIN_CASES), _MAX_CASES)
    return create_validation_cases(workspace, sample_by_count(workspace, transaction_items, size, MAX_CASE_LENGTH), 0)


def store_settings(workspace: Workspace, settings: Sequence[Any]) -> Table:
    """One row per dataclass in `settings`: its fields, and its index as `setting`."""
    rows = (
        [workspace.add_alias(value, name) for name, value in {"setting": index, **asdict(setting)}.items()]
        for index, setting in enumerate(settings)
    )
    selects = (workspace.render_sql("SELECT $columns", columns=row) for row in rows)
    return workspace.store_table("settings", syntax.build_union(selects))


def fetch_lead_bounds(workspace: Workspace, points: Sql, baseline: int, z_score: float) -> dict[int, float]:
    """Each setting's lead in `points` over the setting `baseline`, minus `z_score` standard errors."""
    leads = workspace.render_template("features/recommender/setting_leads", points=points, baseline=baseline)
    return {
        int(index): int(lead) - z_score * sqrt(squares) for index, lead, squares in workspace.engine.fetch_all(leads)
    }


class Learner:
    """Finds the `top` rules of each item once. Settings differ only in how they weigh those rules."""

    def __init__(self, workspace: Workspace, counted: ItemCounts, baskets: Baskets, top: int, min_count: int) -> None:
        self.workspace, self._per_names, self._min_count = workspace, counted.transaction_items.per_names, min_count
        self._top = min(top, baskets.max_group_items)
        self._items = workspace.materialize_template(
            "features/recommender/weighted_item_counts",
            items=store_item_counts(workspace, counted, baskets),
            baskets=self._add_basket_weights(baskets.select_lists(workspace)),
            is_product=build_product_predicate(workspace, counted.transaction_items),
        )
        with workspace.open_scope() as retained_tables:
            counts = Sql("count, weighted_count")
            rules = self._score_rules(
                build_pair_rules(workspace, self._count_weighted_pairs(baskets), self._items, counts)
            )
            # One extra rule is retained: in validation it can replace a rule whose count is reduced.
            retained_tables.append(select_top_k_rules(workspace, rules, counts, self._top + 1))
        best = "SELECT antecedent, consequent, rank, $counts FROM $rules AS r"
        self._rules = self._score_rules(workspace.render_sql(best, counts=counts, rules=retained_tables[0]))
        product_counts = (
            "SELECT $per, code, item, n, CASE WHEN is_product THEN count ELSE 0 END AS count FROM $items AS i"
        )
        self.catalog = Catalog(
            workspace,
            workspace.render_sql(product_counts, per=get_group_columns(self._per_names), items=self._items),
            self._per_names,
        )

    def select_setting(self, cases: ValidationCases) -> Setting:
        """The default setting, unless another is significantly better or none beats the popularity baseline."""
        if cases.count < _MIN_CASES:
            return DEFAULT_SETTING
        workspace, points = self.workspace, self._score_settings(cases).name
        totals = dict(
            workspace.fetch_all("SELECT setting, sum(points) FROM $points AS p GROUP BY setting", points=points)
        )
        default_index = _SETTINGS.index(DEFAULT_SETTING)
        over_baseline, over_default = (
            fetch_lead_bounds(workspace, points, index, _MIN_Z_SCORE) for index in (0, default_index)
        )
        best = max(sorted(index for index in totals if over_baseline[index] > 0), key=totals.__getitem__, default=0)
        return DEFAULT_SETTING if best and over_baseline[default_index] > 0 >= over_default[best] else _SETTINGS[best]

    def score_cases(self, cases: ValidationCases, setting: Setting) -> tuple[Table, Sql]:
        """The encoded cases, and their candidate scores as if each basket had not been in the training data."""
        table, rules = self._match_rules(cases)
        return table, self.workspace.render_sql(
            "SELECT case_id AS cart, popularity_rank, $weight AS weight FROM $rules AS r WHERE $has_rules",
            weight=self._build_rule_weight(setting.damping, setting.sharpness),
            rules=rules,
            has_rules=setting != NO_RULES,
        )

    def build_model(self, setting: Setting) -> Sql:
        top = 0 if setting == NO_RULES else self._top
        return self.workspace.render_template(
            "features/recommender/model",
            rules=self.workspace.render_sql("SELECT * FROM $rules AS r WHERE rank <= $top", rules=self._rules, top=top),
            items=self._items,
            per=get_group_columns(self._per_names, "a"),
            weight=self._build_rule_weight(setting.damping, setting.sharpness),
        )

    def _score_rules(self, rules: Sql) -> Sql:
        return self.workspace.render_template(
            "features/recommender/rule_scores", rules=rules, items=self._items, damping=DEFAULT_SETTING.damping
        )

    def _add_basket_weights(self, baskets: Sql, hidden: int = 0) -> Sql:
        weight = self._build_length_weight(self.workspace.render_sql("list_size(items) + $hidden", hidden=hidden))
        select = "SELECT *, $weight * $unit AS basket_weight FROM $baskets AS b"
        return self.workspace.render_sql(select, weight=weight, unit=_WEIGHT_UNIT, baskets=baskets)

    def _build_length_weight(self, length: Sql) -> Sql:
        """A basket's weight in `_WEIGHT_UNIT`, about 16 / (length + 4): pairs in small baskets are more informative."""
        return self.workspace.render_sql(
            "CAST(floor($scale / ($length + 4)) AS BIGINT)", scale=16 / _WEIGHT_UNIT, length=length
        )

    def _build_rule_weight(self, damping: TemplateParameter, sharpness: TemplateParameter) -> Sql:
        """At most 1, and a multiple of 2^-32, so sums of weights are exact and ties are reproducible."""
        return self.workspace.render_template(
            "features/recommender/rule_weight", damping=damping, sharpness=sharpness, unit=2.0**-32
        )

    def _count_weighted_pairs(self, baskets: Baskets) -> Sql:
        workspace = self.workspace
        pairs = sum(
            comb(length, 2) * count for length, count in baskets.length_counts.items() if length <= MAX_BASKET_LENGTH
        )
        workspace.budget.check_work(pairs, "Counting pairs", "pairs in baskets", _ERROR_HINT)
        workspace.progress.set_status(f"counting {pairs:,} pairs")
        if not pairs:
            select = "SELECT 0 AS parent, 0 AS item, CAST(0 AS BIGINT) AS count, CAST(0 AS DOUBLE) AS weighted_count"
            return workspace.render_sql(select)
        weight = "CASE WHEN length <= $max_length THEN $weight ELSE 0 END"
        length_weight = workspace.render_sql(
            weight, max_length=MAX_BASKET_LENGTH, weight=self._build_length_weight(Sql("length"))
        )
        counts = count_pairs(workspace, replace(baskets, min_count=self._min_count), length_weight)
        return workspace.render_sql(
            "SELECT parent, item, count, weighted_count * $unit AS weighted_count FROM $counts AS c",
            unit=_WEIGHT_UNIT,
            counts=counts,
        )

    def _match_rules(self, cases: ValidationCases) -> tuple[Table, Table]:
        workspace, transaction_items, catalog = self.workspace, cases.carts, self.catalog
        carts = workspace.render_sql(
            "SELECT rowid AS cart, * FROM $carts AS c", carts=catalog.encode_carts(transaction_items)
        )
        conditions = JoinConditions(workspace, transaction_items)
        table = catalog.materialize_template(
            "features/recommender/validation_cases",
            carts=self._add_basket_weights(carts, hidden=1),
            hidden=cases.hidden,
            same_basket=conditions.match_basket("c", "h"),
            same_group=conditions.match_group("k", "h"),
        )
        return table, catalog.materialize_template(
            "features/recommender/validation_rules",
            cases=table,
            rules=self._rules,
            top=self._top,
            min_count=self._min_count,
        )

    def _score_settings(self, cases: ValidationCases) -> Table:
        workspace = self.workspace
        workspace.progress.set_status(f"choosing weights on {cases.count:,} baskets")
        table, rules = self._match_rules(cases)
        settings = store_settings(workspace, _SETTINGS)
        render = partial(workspace.render_template, settings=settings, setting_count=settings.rows)
        carts = render("features/recommender/validation_carts", cases=table)
        weight = self._build_rule_weight(Sql("damping"), Sql("sharpness"))
        scores = render("features/recommender/validation_scores", rules=rules, weight=weight)
        top_k = self.catalog.select_top_k(carts, scores, VALIDATION_TOP)
        return workspace.materialize_template(
            "features/recommender/validation_points", top_k=top_k, carts=carts, top=VALIDATION_TOP
        )
