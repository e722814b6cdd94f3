"""`adjust="basket_size"` against the model in plain Python, and its test against SciPy."""

import random

import pyarrow as pa
import pytest
from scipy import stats
from size_oracle import compute_expected_count, flatten_baskets, generate_independent_baskets, plant_bundles

import sqlmine
from sqlmine.extensions.size_model import add_poisson_p_value
from sqlmine.workspace import Workspace

ADJUST = {"adjust": "basket_size", "min_confidence": 0}


def test_expected_count_per_group_matches_oracle(db):
    for seed in db.get_seeds(6):
        groups = {
            "a": generate_independent_baskets(seed, 120, 30),
            None: generate_independent_baskets(seed + 100, 60, 8),
        }
        rows = [(group, tid, item) for group, baskets in groups.items() for tid, item in flatten_baskets(baskets)]
        rows += [*random.Random(seed).sample(rows, 40), ("a", 0, None), ("a", None, 1), ("a", 999, None)]
        table = db.create_table(rows, ("shop", "tid", "item"))
        actual = db.mine_rules(table, per="shop", min_count=5, max_length=4, excludes=[2], **ADJUST)
        assert {len(rule["antecedent"] + rule["consequent"]) for rule in actual} >= {2, 3}
        for rule in random.Random(seed).sample(actual, 60):
            expected = compute_expected_count(groups[rule["shop"]], rule["antecedent"], rule["consequent"])
            assert rule["expected_count"] == pytest.approx(expected, rel=1e-9)
            assert rule["adjusted_lift"] == pytest.approx(rule["count"] / expected, rel=1e-9)


def test_adjusted_lift_is_one_for_item_in_every_basket(duck):
    baskets = [basket | {99} for basket in generate_independent_baskets(0, 200, 10)]
    actual = duck.mine_rules(duck.create_table(flatten_baskets(baskets)), min_count=5, consequent_only=[99], **ADJUST)
    assert actual and [rule["adjusted_lift"] for rule in actual] == pytest.approx([1] * len(actual))


def test_basket_size_excludes_taxonomy_ancestors(duck):
    baskets = [{f"p{item}" for item in basket} for basket in generate_independent_baskets(1, 150, 12)]
    aisles = {f"p{item}": f"{item % 3}" for item in range(12)}
    extended = [basket | {f"aisle={aisles[item]}" for item in basket} for basket in baskets]
    taxonomy = duck.create_table(list(aisles.items()), ("item", "aisle"))
    actual = duck.mine_rules(
        duck.create_table(flatten_baskets(baskets)), taxonomy=taxonomy, min_count=10, max_length=2, **ADJUST
    )
    assert any(rule["consequent"] == ["aisle=0"] for rule in actual)
    for rule in actual:
        expected = compute_expected_count(
            extended, rule["antecedent"], rule["consequent"], lambda b: len(b & aisles.keys())
        )
        assert rule["expected_count"] == pytest.approx(expected)


def test_max_p_and_by_use_expected_count(duck):
    table = duck.create_table(flatten_baskets(plant_bundles(generate_independent_baskets(2, 1500, 40), [(20, 30)], 60)))
    options = {"min_count": 15, "max_length": 2, **ADJUST}
    all_rules = duck.mine_rules(table, **options)
    p_values = [stats.poisson.sf(rule["count"] - 1, rule["expected_count"]) for rule in all_rules]
    significant = duck.mine_rules(table, max_p=0.01, correction="bonferroni", top=5, by="adjusted_lift", **options)
    assert [rule["antecedent"] for rule in significant] == [[20], [30]]
    assert [rule["p_value"] for rule in significant] == pytest.approx(sorted(p_values)[:2], rel=1e-9, abs=0)
    assert sorted(p_values)[2] * len(all_rules) > 0.01
    assert significant[0]["adjusted_lift"] == pytest.approx(max(rule["adjusted_lift"] for rule in all_rules))


def test_recount_of_missing_side_has_zero_expected_count(postgres):
    table = postgres.create_table(flatten_baskets(generate_independent_baskets(2, 200, 10)))
    with sqlmine.association_rules(table, postgres.con, min_count=20, consequent_only=[0], **ADJUST) as rules:
        recounted = rules.recount(where="item <> 0").to_arrow().to_pylist()
    assert {(rule["expected_count"], rule["adjusted_lift"]) for rule in recounted} == {(0, None)}


def test_summary_reports_size_bias_without_adjust():
    def get_summary(baskets, **options):
        return sqlmine.association_rules(list(map(list, baskets)), min_count=15, max_p=0.01, **options).summary

    unequal = generate_independent_baskets(2, 1500, 40)
    assert "max_p does not rule that out" in get_summary(unequal, max_length=2)
    assert "rule that out" not in get_summary(unequal, max_length=2, adjust="basket_size")
    assert "rule that out" not in get_summary([basket for basket in unequal if len(basket) in (3, 4)])


def test_poisson_p_value_matches_scipy(db):
    means = [1e-12, 0.003, 0.9, 1.0, 6.5, 7.0, 40.2, 999.9, 123456.7]
    cases = {
        (max(1, round(m + z * m**0.5) + increment), m)
        for m in means
        for z in (-40, -3, 0, 2, 30)
        for increment in (0, 1, 9)
    }
    table = db.create_table(pa.table(list(zip(*cases, (5000, 2.0), strict=True)), names=["seen", "mean"]))
    workspace = Workspace(sqlmine.backends.connect(db.con))
    with workspace.engine.open_session(), workspace.open_scope():
        actual = workspace.engine.fetch_all(
            add_poisson_p_value(
                workspace, workspace.store_table("cases", workspace.engine.quote.quote_name(table)), "seen", "mean"
            )
        )
    assert len(actual) == len(cases) + 1
    for observed, mean, p_value in actual:
        assert p_value == pytest.approx(stats.poisson.sf(observed - 1, mean), rel=1e-8, abs=1e-300)


def test_adjust_on_itemsets_raises_input_error():
    with pytest.raises(sqlmine.InputError, match="adjust"):
        sqlmine.frequent_itemsets([[1, 2]], adjust="basket_size")
    with pytest.raises(sqlmine.InputError, match="adjust"):
        sqlmine.frequent_itemsets([[1, 2]], min_count=1).rules(adjust="basket_size")
