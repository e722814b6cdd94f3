"""Seeded property tests: every algorithm and the rules equal brute force."""

import random

import oracle
import pytest
from oracle import flatten_baskets, generate_random_baskets, get_itemset_counts, get_rule_counts

import sqlmine

METHODS = [
    {},
    {"algorithm": "apriori"},
    {"algorithm": "apriori_tid"},
    {"switch_pass": 2},
    {"switch_pass": 3},
    {"switch_pass": 4},
    {"switch_pass": 3, "packed": False},
    {"algorithm": "ais"},
    {"algorithm": "setm"},
    {"algorithm": "brute_force"},
    {"algorithm": "apriori", "candidates": "extend"},
    {"algorithm": "apriori_tid", "candidates": "extend"},
    {"switch_pass": 3, "candidates": "extend"},
]


def create_shuffled_table_with_nulls(db, baskets, rng):
    rows = [*flatten_baskets(baskets), (None, "i0"), (None, None), (0, None)]
    rng.shuffle(rows)
    return db.create_table(rows)


@pytest.mark.parametrize("method", METHODS, ids=lambda method: "-".join(map(str, method.values())))
def test_itemsets_equal_brute_force_with_each_algorithm(db, method):
    for seed in db.get_seeds(12):
        rng, baskets = random.Random(seed), generate_random_baskets(seed, items=5 if db.name == "spark" else None)
        # A min_support that equals some count exactly.
        threshold = rng.choice([{"min_count": rng.randint(1, 4)}, {"min_support": rng.randint(1, 4) / len(baskets)}])
        actual = db.mine_itemsets(create_shuffled_table_with_nulls(db, baskets, rng), **threshold, **method)
        assert get_itemset_counts(actual) == oracle.compute_itemsets(baskets, **threshold), seed
        assert all(row["support"] == row["count"] / len(baskets) for row in actual)
        assert all(row["length"] == len(row["itemset"]) for row in actual)


@pytest.mark.parametrize("rule_algorithm", ["faster", "simple"])
def test_rules_equal_brute_force_with_each_rule_algorithm(db, rule_algorithm):
    for seed in db.get_seeds(20):
        rng, baskets = random.Random(seed), generate_random_baskets(seed, items=5 if db.name == "spark" else None)
        options = {
            "min_count": rng.randint(1, 3),
            "min_confidence": rng.choice([0, 0.2, 1 / 3, 0.5, 5 / 7, 1]),
        }
        options |= rng.choice([{}, {"max_consequent": 1}, {"min_lift": 1}, {"min_length": 3, "max_length": 4}])
        actual = db.mine_rules(
            create_shuffled_table_with_nulls(db, baskets, rng), rule_algorithm=rule_algorithm, **options
        )
        assert get_rule_counts(actual) == oracle.compute_rules(baskets, **options), seed


def test_faster_rule_algorithm_checks_at_most_as_many_rules_as_simple():
    checked = [
        [
            sqlmine.association_rules(generate_random_baskets(seed), min_count=2, rule_algorithm=name).rules_checked
            for name in ("faster", "simple")
        ]
        for seed in range(10)
    ]
    assert all(faster <= simple for faster, simple in checked)
    assert any(faster < simple for faster, simple in checked)


@pytest.mark.parametrize(("count", "n", "min_support"), [(7, 25, 0.28), (7, 100, 0.07), (5, 7, 5 / 7), (29, 100, 0.29)])
def test_itemset_is_frequent_when_support_equals_min_support(db, count, n, min_support):
    source = db.create_table(flatten_baskets([["a", "b"]] * (count - 1) + [["a"]] + [["c"]] * (n - count)))
    actual = get_itemset_counts(db.mine_itemsets(source, min_support=min_support, max_length=1))
    assert actual[("a",)] == count and ("b",) not in actual


def test_rule_is_kept_when_confidence_equals_min_confidence(db):
    source = db.create_table(flatten_baskets([["a", "b"]] + [["a"]] * 4))
    actual = {tuple(row["antecedent"]): row for row in db.mine_rules(source, min_count=1, min_confidence=0.2)}
    assert actual[("a",)]["confidence"] == 0.2
    assert actual[("b",)]["conviction"] == float("inf")


def test_results_do_not_depend_on_threads_or_the_callers_settings(duck):
    baskets = generate_random_baskets(3, baskets=9000)
    source = duck.create_table(flatten_baskets(baskets))
    expected, tested = duck.mine_rules(source, min_support=0.02), duck.mine_rules(source, min_support=0.02, max_p=0.3)
    duck.run_sql("SET threads = 1; SET default_order = 'DESC'; SET integer_division = true")
    assert duck.mine_rules(source, min_support=0.02) == expected
    assert duck.mine_rules(source, min_support=0.02, max_p=0.3) == [
        row | {"p_value": pytest.approx(row["p_value"], rel=1e-9, abs=0)} for row in tested
    ]
    assert get_rule_counts(expected) == oracle.compute_rules(baskets, min_support=0.02)


def test_rules_are_correct_when_item_hashes_collide(duck):
    """DuckDB gives the HUGEINTs 0 and -1 one hash."""
    source = "SELECT tid, item::HUGEINT AS item FROM range(2) AS a(tid), range(-1, 1) AS b(item)"
    actual = duck.mine_rules(source, min_count=2)
    assert [(row["antecedent"], row["consequent"]) for row in actual] == [([-1], [0]), ([0], [-1])]
