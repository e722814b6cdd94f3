"""`discover` on synthetic baskets with known bundles."""

import hashlib
import random
from collections import Counter
from functools import reduce
from itertools import combinations
from operator import xor

import duckdb
import pytest
from click.testing import CliRunner
from conftest import ROOT
from scipy import stats
from size_oracle import (
    compute_max_expected_count,
    count_support,
    flatten_baskets,
    generate_independent_baskets,
    plant_bundles,
)

import sqlmine
from sqlmine.cli import cli
from sqlmine.features.discover import candidates

# The longest bundle contains the most frequent item, and two bundles share an item.
BUNDLES = [[40, 50], [21, 31, 41], [21, 55], [0, 25, 35, 45]]
BASKETS = plant_bundles(generate_independent_baskets(0, 3000, 60), BUNDLES, 120)


def run_discover(source, con=None, **options):
    with sqlmine.discover(source, con, **options) as result:
        return result.to_arrow().to_pylist()


def get_itemsets(rows):
    return sorted(row["itemset"] for row in rows)


def convert_to_lists(baskets):
    return [sorted(basket) for basket in baskets]


def select_holdout_baskets(baskets):
    """The holdout set of `sql/features/discover/holdout_split.sql`."""

    def compute_hash(number):
        return int(hashlib.md5(str(number).encode()).hexdigest()[:15], 16)

    keys = {item: compute_hash(rank) for rank, item in enumerate(sorted(set().union(*baskets)), start=1)}
    copies = Counter()
    for basket in baskets:
        key = reduce(xor, map(keys.get, basket))
        copies[key] += 1
        if compute_hash(key + copies[key]) % 2:
            yield basket


def test_discover_finds_planted_bundles_with_exact_statistics():
    actual = run_discover(convert_to_lists(BASKETS))
    assert get_itemsets(actual) == sorted(BUNDLES)
    assert [row["rank"] for row in actual] == [1, 2, 3, 4]
    holdout = list(select_holdout_baskets(BASKETS))
    for row in actual:
        itemset, expected = row["itemset"], compute_max_expected_count(BASKETS, row["itemset"])
        assert row["count"] == count_support(BASKETS, itemset)
        assert (row["expected_count"], row["adjusted_lift"]) == pytest.approx((expected, row["count"] / expected))
        p_value = stats.poisson.sf(count_support(holdout, itemset) - 1, compute_max_expected_count(holdout, itemset))
        assert row["p_value"] == pytest.approx(p_value, rel=1e-8, abs=0)
    pair, antecedent_count = next(row for row in actual if row["itemset"] == [40, 50]), count_support(BASKETS, [50])
    assert pair["why"] == (
        f"Of the {antecedent_count} baskets with 50, {pair['count'] / antecedent_count:.0%} also hold 40;"
        f" chance would give {pair['expected_count'] / antecedent_count:.0%} in baskets of their size."
    )


@pytest.mark.parametrize("db", ["postgres", "spark"], indirect=True)
def test_discover_returns_same_rows_on_every_engine(duck, db):
    rng = random.Random(0)
    customers = [rng.choice([None, *range(400)]) for _ in BASKETS]
    rows = [
        (tid, f"{'aB'[item % 2]}{item}", f"name {item}", customers[tid], tid % 2 or None)
        for tid, item in flatten_baskets(BASKETS)
    ]
    options = {"per": "store", "labels": "name", "excludes": ["a40"], "max_length": 4}
    # Counting customers would double the statements, and each is slow on Spark.
    options |= {"customer": "owner"} if db.name == "postgres" else {}
    expected_rows, actual_rows = (
        run_discover(engine.create_table(rows, ("tid", "item", "name", "owner", "store")), engine.con, **options)
        for engine in (duck, db)
    )
    assert len(expected_rows) >= 4
    for expected, actual in zip(expected_rows, actual_rows, strict=True):
        metrics = {
            name: pytest.approx(value, rel=1e-9, abs=0) for name, value in expected.items() if type(value) is float
        }
        assert actual == expected | metrics


def test_discover_ignores_row_order_tids_and_duplicates(duck):
    baskets = random.Random(1).sample(convert_to_lists(BASKETS), len(BASKETS))
    rows = [(f"order {tid}", item) for tid, item in flatten_baskets(baskets)]
    rows = random.Random(2).sample(rows + rows[::7], len(rows + rows[::7]))
    assert (
        run_discover(convert_to_lists(BASKETS))
        == run_discover(baskets)
        == run_discover(duck.create_table(rows), duck.con)
    )


@pytest.mark.parametrize("seed", range(3))
def test_discover_returns_no_rows_for_independent_items(seed):
    baskets = [
        basket | {"bag"} if seed else basket
        for basket in ({*map(str, b)} for b in generate_independent_baskets(seed, 4000, 80))
    ]
    with sqlmine.discover(convert_to_lists(baskets)) as result:
        assert len(result) == 0
        assert "more often than basket sizes explain" in result.summary


def test_discover_finds_bundle_that_occurs_without_other_items():
    assert get_itemsets(
        run_discover(convert_to_lists(generate_independent_baskets(3, 2000, 60)) + [[70, 71, 72]] * 60)
    ) == [[70, 71, 72]]


def test_discover_ignores_very_large_baskets():
    rng = random.Random(7)
    wholesale = [rng.sample(range(100, 6000), 3000) for _ in range(150)]
    assert get_itemsets(run_discover(convert_to_lists(BASKETS) + wholesale, max_rows=100_000)) == sorted(BUNDLES)


def test_discover_returns_same_rows_when_training_set_is_sampled(monkeypatch):
    expected = run_discover(convert_to_lists(BASKETS))
    monkeypatch.setattr(candidates, "_MAX_TRAINING_BASKETS", 1000)
    monkeypatch.setattr(candidates, "_SEED_SAMPLE_SIZE", 40)
    assert run_discover(convert_to_lists(BASKETS)) == expected


def test_discover_keeps_independent_frequent_bundles_separate():
    baskets = plant_bundles(generate_independent_baskets(4, 3000, 60), [[70, 71], [72, 73]], 1200)
    assert get_itemsets(run_discover(convert_to_lists(baskets))) == [[70, 71], [72, 73]]


def test_discover_with_customer_rejects_repeat_purchases_of_few_customers(duck):
    repeat_purchases = [{70, 71}] * 60 + [{72, 73}] * 200
    customers = [*(tid % 500 for tid in range(len(BASKETS))), *[1000] * 60, *(1001 + tid % 2 for tid in range(200))]
    table = duck.create_table(
        [(tid, item, customers[tid]) for tid, item in flatten_baskets(BASKETS + repeat_purchases)],
        ("tid", "item", "owner"),
    )
    assert get_itemsets(run_discover(table, duck.con)) == sorted([*BUNDLES, [70, 71], [72, 73]])
    actual = run_discover(table, duck.con, customer="owner")
    assert get_itemsets(actual) == sorted(BUNDLES)
    for row in actual:
        assert row["customers"] == len({customers[tid] for tid, b in enumerate(BASKETS) if set(row["itemset"]) <= b})
    max_row = max(actual, key=lambda row: row["customers"])
    (first,) = run_discover(table, duck.con, customer="owner", min_customers=max_row["customers"], top=1)
    assert first["customers"] == max_row["customers"]


def test_discover_with_per_equals_separate_runs(duck):
    shops = {
        "north": BASKETS,
        "south": plant_bundles(generate_independent_baskets(5, 1000, 30), [[10, 20]], 80),
        "kiosk": [{1, 2}, {3}],
    }
    rows = [(shop, tid, item) for shop, baskets in shops.items() for tid, item in flatten_baskets(baskets)]
    table = duck.create_table(rows, ("shop", "tid", "item"))
    expected = [
        {"shop": shop} | row for shop in sorted(shops) for row in run_discover(table, duck.con, where=f"shop='{shop}'")
    ]
    assert len(expected) == 5 and run_discover(table, duck.con, per="shop") == expected


def test_discover_limits_bundles_per_item_and_overlap():
    rng = random.Random(6)
    cluster = [set(rng.sample(range(100, 108), 3)) for _ in range(900)]
    others = [[70 + 2 * n, 71 + 2 * n] for n in range(8)]
    baskets = plant_bundles(
        generate_independent_baskets(6, 6000, 60) + cluster, [[200, 201 + n] for n in range(8)], 150
    )
    actual = get_itemsets(run_discover(convert_to_lists(plant_bundles(baskets, others, 60, seed=1)), top=15))
    assert len(actual) == 15 and max(Counter(item for itemset in actual for item in itemset).values()) <= 3
    assert all(len({*one} & {*other}) <= 1 for one, other in combinations(actual, 2))
    assert sum(bundle in actual for bundle in others) >= 6


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"min_length": 3}, [[0, 25, 35, 45], [21, 31, 41]]),
        ({"excludes": [0, 55]}, [[21, 31, 41], [25, 35, 45], [40, 50]]),
        ({"only": [21, 31, 40, 50]}, [[21, 31], [40, 50]]),
        ({"min_count": 130}, None),
    ],
)
def test_discover_applies_filter_options(options, expected):
    actual = run_discover(convert_to_lists(BASKETS), **options)
    assert get_itemsets(actual) == expected if expected else actual and min(row["count"] for row in actual) >= 130


@pytest.mark.parametrize(
    ("baskets", "hint"),
    [
        ([[1, 3, 4], [2, 3, 5], [1, 2, 3, 5], [2, 5]], "Few baskets hold two or more items (4)"),
        ([[1], [2], [1]], "Check that tid names the order"),
    ],
)
def test_discover_summary_explains_empty_result(baskets, hint):
    assert hint in sqlmine.discover(baskets).summary


@pytest.mark.parametrize("options", [{"max_length": 1}, {"max_length": 11}, {"by": "count"}, {"contains": [1]}])
def test_discover_raises_input_error_naming_invalid_option(options):
    with pytest.raises(sqlmine.InputError, match=next(iter(options))):
        sqlmine.discover([[1, 2]], **options)


def test_discover_raises_limit_error_when_all_baskets_are_very_large(duck):
    wide = "SELECT tid, item FROM range(20) AS t(tid), range(30000) AS i(item) WHERE hash(tid, item) % 10 > 0"
    with pytest.raises(sqlmine.LimitError, match="very large baskets"):
        sqlmine.discover(wide, duck.con)


def test_discover_result_supports_labels_value_and_recount():
    shop = {"source": ROOT / "datasets" / "shop.csv", "tid": "order_id", "item": "product"}
    with sqlmine.discover(**shop, only=["diapers", "wipes"], labels={"wipes": "Wet wipes"}, value="2") as actual:
        (row,) = actual.to_arrow().to_pylist()
        assert (row["label"], row["value"]) == ("diapers + Wet wipes", 4 * row["count"])
        assert "baskets with Wet wipes," in row["why"]
        assert actual.recount().to_arrow()["count"].to_pylist() == [row["count"]]


def test_discover_command_saves_loadable_result(tmp_path):
    database = str(tmp_path / "shop.duckdb")
    duckdb.connect(database).close()
    arguments = ["discover", str(ROOT / "datasets" / "shop.csv"), "--tid", "order_id", "--item", "product"]
    output = CliRunner().invoke(cli, arguments)
    assert output.exit_code == 0 and "diapers" in output.output
    assert CliRunner().invoke(cli, [*arguments, "--db", database, "--into", "bundles"]).exit_code == 0
    with sqlmine.load("bundles", database) as loaded:
        assert isinstance(loaded, sqlmine.Bundles)
        assert ["diapers", "wipes"] in loaded.to_arrow()["itemset"].to_pylist()


SMALL_BASKETS = plant_bundles(generate_independent_baskets(2, 400, 60), [[70, 71], [40, 50]], 14)


def test_discover_tests_small_data_on_all_baskets_with_binomial_bound():
    with sqlmine.discover(convert_to_lists(SMALL_BASKETS)) as result:
        actual = result.to_arrow().to_pylist()
        assert "tested on all baskets" in result.summary
    assert get_itemsets(actual) == [[40, 50], [70, 71]]
    for row in actual:
        trials = min(count_support(SMALL_BASKETS, [item]) for item in row["itemset"])
        tail = stats.binom.sf(row["count"] - 1, trials, row["expected_count"] / trials)
        assert tail * (1 - 1e-9) <= row["p_value"] <= 1.2 * tail


def test_discover_corrects_small_data_for_all_possible_pairs():
    source = convert_to_lists(SMALL_BASKETS)
    weakest = max(run_discover(source), key=lambda row: row["p_value"])
    # 62 items form about 1,900 pairs, which get half of the risk.
    for factor, is_expected in ((2000, False), (4000, True)):
        assert (
            weakest["itemset"] in get_itemsets(run_discover(source, max_p=factor * weakest["p_value"]))
        ) == is_expected


def test_discover_splits_small_data_without_correction():
    assert "the other half confirmed" in sqlmine.discover(convert_to_lists(SMALL_BASKETS), correction="none").summary


@pytest.mark.parametrize("db", ["duck", "postgres", "spark"], indirect=True)
def test_discover_ranks_cross_category_bundles_by_excess_value(db):
    rows = [(tid, item, 100 if item == 40 else 1, item % 3) for tid, item in flatten_baskets(SMALL_BASKETS)]
    table = db.create_table(rows, ("tid", "item", "price", "kind"))
    (row,) = run_discover(table, db.con, value="price", by="excess_value", cross_category="kind", top=1)
    assert row["itemset"] == [40, 50]
    assert row["excess_value"] == pytest.approx(101 * (row["count"] - row["expected_count"]))
