"""`substitutes`, against brute force and on planted data."""

import itertools
import math
import random
from collections import Counter, defaultdict

import pytest

import sqlmine

COLUMNS = ("customer", "tid", "item")


def generate_rows(seed, customer_count=120, group_count=8):
    """A basket has one of the items `<group>a` and `<group>b`, or both of `<group>x` and `<group>y`."""
    generator, rows = random.Random(seed), []
    for customer in range(customer_count):
        substitute_groups, companion_groups = (generator.sample(range(group_count), 2) for _ in range(2))
        for tid in range(generator.randint(1, 10)):
            items = [f"{group}{generator.choice('ab')}" for group in substitute_groups if generator.random() < 0.7]
            items += [f"{group}{name}" for group in companion_groups if generator.random() < 0.4 for name in "xy"]
            items += [f"{generator.randrange(group_count)}{generator.choice('abx')}"] * generator.choice([0, 0, 1, 2])
            rows += [(customer, tid, item) for item in items]
    return rows


def compute_expected_rows(rows, min_customers):
    """Map each (item, substitute) to its (customers, count, expected_count, score), by the manual's formulas."""
    customers = defaultdict(lambda: defaultdict(set))
    for customer, tid, item in rows:
        if None not in (customer, tid, item):
            customers[customer][tid].add(item)
    histories = [(Counter(itertools.chain(*b.values())), list(b.values())) for b in customers.values()]
    n, lengths = len(histories), [len(counts) for counts, _ in histories]
    dispersion = n * sum(d * (d - 1) for d in lengths) / sum(lengths) ** 2 - 1
    buyers = Counter(item for counts, _ in histories for item in counts)
    items, expected_rows = [item for item in buyers if buyers[item] >= min_customers], {}
    for a, b in itertools.permutations(items, 2):
        shared = [(counts, baskets) for counts, baskets in histories if a in counts and b in counts]
        correction = (1 - buyers[a] / n) * (1 - buyers[b] / n)
        observed, expected = len(shared), buyers[a] * buyers[b] / n * (1 + dispersion * correction)
        if observed < min_customers or observed <= expected:
            continue
        z = math.sqrt(2 * (observed * math.log(observed / expected) - observed + expected) / correction)
        count = sum({a, b} <= basket for _, baskets in shared for basket in baskets)
        expected_count = sum(
            counts[a] * counts[b] * sum(len(basket) * (len(basket) - 1) for basket in baskets) / counts.total() ** 2
            for counts, baskets in shared
        )
        if z >= math.sqrt(2 * math.log(len(items))) and count <= 1.5 * expected_count:
            expected_rows[a, b] = (observed, count, expected_count, z * math.sqrt((expected_count + 1) / (count + 1)))
    return expected_rows


def find_substitutes(db, table, **arguments):
    with sqlmine.substitutes(table, db.con, **{"customer": "customer", "tid": "tid", "item": "item", **arguments}) as r:
        return r.to_arrow().to_pylist()


def test_rows_match_brute_force(db):
    for seed in db.get_seeds(2):
        rows = [*generate_rows(seed), (None, 1, "0a"), (None, 1, "0b"), (1, None, "1a"), (1, 0, None)]
        expected_rows = compute_expected_rows(rows, min_customers=2 + seed)
        actual = find_substitutes(db, db.create_table(rows, COLUMNS), min_customers=2 + seed)
        assert expected_rows and sorted((row["item"], row["substitute"]) for row in actual) == sorted(expected_rows)
        for row in actual:
            values = (row["customers"], row["count"], row["expected_count"], row["score"])
            assert values == pytest.approx(expected_rows[row["item"], row["substitute"]], abs=1e-6)
            assert row["rank"] == 1 + sum(x["item"] == row["item"] and x["score"] > row["score"] for x in actual)


@pytest.mark.parametrize("seed", range(3))
def test_planted_substitutes_rank_first_and_companions_are_absent(duck, seed):
    actual = find_substitutes(duck, duck.create_table(generate_rows(seed, 400), COLUMNS), top=1)
    expected = {(f"{group}{a}", f"{group}{b}") for group in range(8) for a, b in ("ab", "ba")}
    assert {(row["item"], row["substitute"]) for row in actual if row["item"][1] in "ab"} == expected
    assert not {(row["item"], row["substitute"]) for row in actual} & {(f"{g}x", f"{g}y") for g in range(8)}


@pytest.mark.parametrize("arguments", [{"min_customers": 1000}, {"where": "customer = 1"}, {"where": "customer < 0"}])
def test_result_is_empty_without_enough_customers(duck, arguments):
    assert find_substitutes(duck, duck.create_table(generate_rows(0), COLUMNS), **arguments) == []


def test_excluded_item_is_on_neither_side(duck):
    actual = find_substitutes(duck, duck.create_table(generate_rows(0), COLUMNS), excludes=["0a"])
    assert actual and "0a" not in {row[name] for row in actual for name in ("item", "substitute")}


@pytest.mark.parametrize("argument", ["cross_category", "same_category"])
def test_category_constraint_applies_before_top(duck, argument):
    rows = generate_rows(0, 400)
    table = duck.create_table([(*row, row[2][0]) for row in rows], (*COLUMNS, "category"))
    best = {}
    for (a, b), _ in sorted(compute_expected_rows(rows, 5).items(), key=lambda entry: entry[1][3]):
        if (a[0] == b[0]) == (argument == "same_category"):
            best[a] = b
    actual = find_substitutes(duck, table, top=1, **{argument: "category"})
    assert best and {row["item"]: row["substitute"] for row in actual} == best


def test_summary_counts_each_customers_baskets(duck):
    table = duck.create_table([(1, 1, "a"), (2, 1, "a"), (2, 2, "b"), (None, 3, "c"), (None, 4, "c")], COLUMNS)
    with sqlmine.substitutes(table, duck.con, customer="customer", tid="tid", item="item") as result:
        assert "from 3 baskets and 2 items" in result.summary and "2 rows with no customer" in result.summary


def test_missing_customer_raises_input_error():
    with pytest.raises(sqlmine.InputError, match="substitutes needs customer"):
        sqlmine.substitutes([["a", "b"]])
