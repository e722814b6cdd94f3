"""`max_p` and `.compare()` with `customer`: the design effect against brute force, and the false-positive rates."""

import math
import random
from collections import Counter, defaultdict
from fractions import Fraction
from functools import partial

import pyarrow as pa
import pytest
from favourites import generate_favourite_baskets
from scipy import stats
from test_checking import COLUMNS, generate_shop_rows, without_spark

import sqlmine
from sqlmine.pattern_counting import prefix_tree


def build_table(rows, columns=COLUMNS):
    return pa.table(dict(zip(columns, zip(*rows, strict=True), strict=True)))


def compute_design_effect(rows, shop, items):
    baskets = defaultdict(list)
    for tid, item, row_shop, _, customer, _ in rows:
        if row_shop == shop:
            baskets[tid].append((item, customer))
    counts = Counter()
    for tid, basket in baskets.items():
        if set(items) <= {item for item, _ in basket}:
            counts.update({customer for _, customer in basket} - {None} or [("anonymous", tid)])
    return Fraction(sum(count**2 for count in counts.values()), counts.total()) if counts else 1


def fetch_rows(result):
    with result:
        return result.to_arrow().to_pylist()


@without_spark
@pytest.mark.parametrize(("seed", "adjust"), [(0, None), (1, None), (3, "basket_size")])
def test_p_value_uses_counts_divided_by_design_effect(db, seed, adjust, monkeypatch):
    if seed == 1:
        monkeypatch.setattr(prefix_tree, "MAX_PARTITION_LOOKUPS", 200)
    rows = generate_shop_rows(seed)
    options = {"per": "shop", "min_count": 3, "max_length": 3, "min_confidence": 0.1, "max_p": 1, "adjust": adjust}
    actual = fetch_rows(sqlmine.association_rules(build_table(rows), db.con, customer="who", **options))
    assert len(actual) > 20
    for row in actual:
        effect = compute_design_effect(rows, row["shop"], row["antecedent"] + row["consequent"])
        count = row["count"]
        if adjust:
            expected = stats.poisson.sf(count // effect - 1, row["expected_count"] / effect)
        else:
            left, right = row["antecedent_count"] - count, row["consequent_count"] - count
            neither = round(count / row["support"]) - count - left - right
            table = [[count // effect, math.ceil(left / effect)], [math.ceil(right / effect), neither // effect]]
            expected = stats.fisher_exact(table, alternative="greater").pvalue
        assert row["p_value"] == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("adjust", [None, "basket_size"])
def test_random_favourites_yield_no_significant_rule(adjust):
    options = {"min_count": 5, "max_length": 2, "min_confidence": 0.01, "max_p": 0.01, "adjust": adjust}
    table = generate_favourite_baskets(0)
    assert len(fetch_rows(sqlmine.association_rules(table, **options))) > 10
    assert not fetch_rows(sqlmine.association_rules(table, customer="who", **options))


@pytest.mark.parametrize("mine", [partial(sqlmine.association_rules, min_confidence=0.1), sqlmine.frequent_itemsets])
def test_random_favourites_yield_no_group_difference(mine):
    table, options = generate_favourite_baskets(1), {"per": "store", "min_count": 10, "max_length": 2}
    assert len(fetch_rows(mine(table, **options).compare(max_p=0.01))) > 5
    assert not fetch_rows(mine(table, customer="who", **options).compare(max_p=0.01))


def build_two_stores(small_store_customers):
    """Tea comes with figs in 100 of the large store's 500 baskets, and in all 60 of the small store's."""
    baskets = [("large", 100 + n, ["tea", "figs"] if n < 100 else ["tea"]) for n in range(500)]
    baskets += [("small", n % small_store_customers, ["tea", "figs"]) for n in range(60)]
    rows = [(tid, item, who, store) for tid, (store, who, items) in enumerate(baskets) for item in items]
    return build_table(rows, ("tid", "item", "who", "store"))


@without_spark
@pytest.mark.parametrize("customer_count", [2, 20, 60])
def test_compare_counts_each_customer_of_a_small_group_once(db, customer_count):
    table, options = build_two_stores(customer_count), {"per": "store", "customer": "who", "min_count": 5}
    expected = stats.fisher_exact([[100, 400], [customer_count, 0]]).pvalue
    for mine, column in ((sqlmine.association_rules, "consequent"), (sqlmine.frequent_itemsets, "itemset")):
        with mine(table, db.con, **options) as result:
            actual = [row["p_value"] for row in fetch_rows(result.compare()) if row[column] == ["figs"]]
        assert actual == pytest.approx([expected] * 2, rel=1e-6, abs=0)


def test_compare_keeps_a_difference_of_many_regular_customers():
    rng, rows = random.Random(0), []
    for tid in range(2000):
        who, store = tid % 200, tid % 2
        rows += [(tid, item, who, store) for item in ("tea", "figs" if rng.random() < (0.2, 0.7)[store] else "jam")]
    table = build_table(rows, ("tid", "item", "who", "store"))
    with sqlmine.association_rules(table, per="store", customer="who", min_count=5) as result:
        assert {row["consequent"][0] for row in fetch_rows(result.compare(max_p=0.01))} == {"figs", "jam"}


@pytest.mark.parametrize("db", ["spark"], indirect=True)
def test_fisher_test_counts_one_customer_once(db):
    rows = [(tid, item, 0) for tid in range(4) for item in ("tea", "figs")] + [(n, "jam", n) for n in range(4, 16)]
    table = build_table(rows, ("tid", "item", "who"))
    actual = db.mine_rules(table, customer="who", min_count=2, max_length=2, max_p=1, correction="none")
    assert [row["p_value"] for row in actual] == pytest.approx([1 / 4] * 2)


def test_loaded_result_compares_customers(duck):
    table, name = duck.create_table(build_two_stores(2)), duck.generate_table_name()
    with sqlmine.association_rules(table, duck.con, per="store", customer="who", min_count=5) as result:
        result.save(name)
    with sqlmine.load(name, duck.con) as loaded:
        actual = [row["p_value"] for row in fetch_rows(loaded.compare()) if row["consequent"] == ["figs"]]
    assert actual == pytest.approx([stats.fisher_exact([[100, 400], [2, 0]]).pvalue] * 2)
