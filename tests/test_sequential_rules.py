"""Sequential rules against their definition."""

import datetime
import itertools
import math
import random
from collections import Counter, defaultdict
from decimal import Decimal

import oracle
import pytest

import sqlmine
from sqlmine import InputError, LimitError

COLUMNS = ("store", "who", "at", "item", "price")
START = datetime.datetime(2026, 1, 30)
#: Pairs of converters: step n to a time value, and n steps to a `within` value.
TIME_TYPES = [
    (lambda n: n, lambda n: n),
    (lambda n: START.date() + datetime.timedelta(days=n), lambda n: f"{n} days"),
    (lambda n: START + datetime.timedelta(minutes=90 * n), lambda n: datetime.timedelta(minutes=90 * n)),
    (lambda n: n / 4, lambda n: n / 4),
    (lambda n: Decimal(n) / 10, lambda n: str(n / 10)),
]


def generate_rows(rng):
    """With repeated rows, and random NULLs in the customer, time and item columns."""

    def nullify_randomly(value):
        return None if rng.random() < 0.05 else value

    rows = []
    for customer in range(rng.randint(3, 9)):
        for _ in range(rng.randint(1, 9)):
            visit = (
                rng.choice(["north", None]),
                nullify_randomly(f"c{customer}"),
                nullify_randomly(rng.randint(0, 14)),
            )
            rows += [
                (*visit, nullify_randomly(item), rng.randint(1, 9))
                for item in rng.choices("abcde", k=rng.randint(1, 4))
            ]
    return rows + rng.choices(rows, k=5)


def iterate_visit_windows(rows, within, repeats, latest):
    """For each visit with a complete window: its rows, and the rows in the window."""
    visits = defaultdict(lambda: defaultdict(list))
    for row in rows:
        if row[1] is not None and row[2] is not None:
            visits[row[1]][row[2]].append(row)
    for customer_visits in visits.values():
        for time, visit_rows in customer_visits.items():
            later = sorted(other for other in customer_visits if other > time)
            if time + within <= latest if within else later:
                times = [other for other in later if other <= time + within] if within else later[:1]
                excluded_items = set() if repeats else {row[3] for row in visit_rows}
                yield (
                    visit_rows,
                    [row for other in times for row in customer_visits[other] if row[3] not in excluded_items],
                )


def compute_rules(pairs, min_count=1, min_confidence=0.5, top=None, related=frozenset(), **options):
    """{(antecedent, consequent): (count, antecedent's, consequent's, N, customers, value)}"""

    def enumerate_sides(rows):
        subsets = oracle.enumerate_subsets(sorted({row[3] for row in rows} - {None}))
        return [side for side in subsets if not any(pair <= set(side) for pair in related)]

    antecedent_counts, consequent_counts, rule_counts, value, customers = (
        Counter(),
        Counter(),
        Counter(),
        Counter(),
        defaultdict(set),
    )
    for visit_rows, window_rows in pairs:
        antecedent_counts.update(enumerate_sides(visit_rows))
        consequent_counts.update(enumerate_sides(window_rows))
        for rule in ((a, c) for a in enumerate_sides(visit_rows) for c in enumerate_sides(window_rows)):
            rule_counts[rule] += 1
            customers[rule].add(visit_rows[0][1])
            value[rule] += sum(
                r[4] for rows, side in zip((visit_rows, window_rows), rule, strict=True) for r in rows if r[3] in side
            )
    retained = [
        (a, c)
        for (a, c), count in rule_counts.items()
        if count >= min_count and count / antecedent_counts[a] >= min_confidence
        if len(a) <= options.get("max_antecedent", 9) and len(c) <= options.get("max_consequent", 9)
        if options.get("min_length", 2) <= len(a + c) <= options.get("max_length", 99)
        if oracle.matches_item_filters(a + c, options.get("contains"), options.get("excludes"), options.get("only"))
        if oracle.matches_item_filters(a, options.get("antecedent_contains"), None, options.get("antecedent_only"))
        if oracle.matches_item_filters(c, options.get("consequent_contains"), None, options.get("consequent_only"))
        if len(customers[a, c]) >= options.get("min_customers", 1)
    ]
    retained.sort(key=lambda rule: (-rule_counts[rule], len(rule[0] + rule[1]), rule))
    return {
        (a, c): {
            "count": rule_counts[a, c], "antecedent_count": antecedent_counts[a],
            "consequent_count": consequent_counts[c],
            "support": rule_counts[a, c] / len(pairs), "customers": len(customers[a, c]), "value": value[a, c],
        }
        for a, c in retained[:top]
    }  # fmt: skip


def mine_rules(db, table, **options):
    with sqlmine.sequential_rules(table, db.con, customer="who", time="at", **options) as result:
        rows = result.to_arrow().to_pylist()
    return {(row.get("store"), tuple(row["antecedent"]), tuple(row["consequent"])): row for row in rows}


OPTION_CASES = [
    {"max_length": 3}, {"max_antecedent": 1}, {"max_consequent": 1}, {}, {"min_length": 4}, {"top": 7},
    {"top": 5, "min_count": None}, {"contains": ["a", "z"]}, {"excludes": ["b"]}, {"only": ["a", "b", "c"]},
    {"antecedent_contains": ["c"]}, {"consequent_only": ["a", "d"]}, {"min_customers": 2}, {"value": "price"},
    {"antecedent_only": ["a"], "consequent_contains": ["e"]}, {"contains": ["z"]},
    {"consequent_contains": ["b"], "top": 4, "min_count": None},
]  # fmt: skip


def test_sequential_rules_match_brute_force(db):
    # The first two seeds, which every engine runs, cover a time window and the next visit.
    for seed in {*db.get_seeds(2 * len(OPTION_CASES) + 2), 1}:
        rng, (to_time, to_span) = random.Random(seed), TIME_TYPES[(seed + 1) % len(TIME_TYPES)]
        rows, grouped = generate_rows(rng), seed % 3 == 0
        within, repeats = [3, None, 1, None, 6, 2, None][seed % 7], rng.random() < 0.5
        options = {"min_count": rng.randint(2, 3), "min_confidence": rng.choice([0, 0.3, 0.5])}
        options = {k: v for k, v in (options | OPTION_CASES[seed % len(OPTION_CASES)]).items() if v is not None}
        timed_rows = [(*row[:2], None if row[2] is None else to_time(row[2]), *row[3:]) for row in rows]
        table = db.create_table(timed_rows, COLUMNS)
        actual = mine_rules(
            db, table, within=within and to_span(within), repeats=repeats, per="store" if grouped else None, **options
        )
        expected, latest = {}, max(row[2] for row in rows if row[2] is not None)
        for store in ("north", None) if grouped else (None,):
            pairs = list(
                iterate_visit_windows([row for row in rows if not grouped or row[0] == store], within, repeats, latest)
            )
            expected |= {(store, *rule): metrics for rule, metrics in compute_rules(pairs, **options).items()}
        assert actual.keys() == expected.keys(), seed
        for rule, row in actual.items():
            assert {name: row.get(name, metric) for name, metric in expected[rule].items()} == expected[rule], seed
            assert ("value" in row, "customers" in row) == ("value" in options, "min_customers" in options)


@pytest.mark.parametrize("within", [None, 4])
@pytest.mark.parametrize("repeats", [False, True])
def test_value_sums_all_purchases_in_window(duck, within, repeats):
    rows = generate_rows(random.Random(5))
    pairs = list(iterate_visit_windows(rows, within, repeats, max(row[2] or 0 for row in rows)))
    actual = mine_rules(
        duck,
        duck.create_table(rows, COLUMNS),
        within=within,
        repeats=repeats,
        min_count=2,
        min_confidence=0,
        value="price",
    )
    assert actual and {rule[1:]: row["value"] for rule, row in actual.items()} == {
        rule: metrics["value"] for rule, metrics in compute_rules(pairs, 2, 0).items()
    }


def test_correction_counts_only_sequential_rules_as_hypotheses(duck):
    rng = random.Random(1)
    rows = [(None, f"p{n}", time, item, 1) for n in range(12) for time, item in [(1, "a"), (2, "x")]]
    rows += generate_rows(rng)
    tested = compute_rules(list(iterate_visit_windows(rows, None, False, None)), 3, 0)
    n = round(next(rule["count"] / rule["support"] for rule in tested.values()))
    p_value = oracle.compute_fisher_p_value(
        n, *(tested[("a",), ("x",)][name] for name in ("antecedent_count", "consequent_count", "count"))
    )
    table, options = duck.create_table(rows, COLUMNS), {"min_count": 3, "min_confidence": 0, "correction": "bonferroni"}
    for factor in (0.99, 1.01):
        actual = mine_rules(duck, table, max_p=p_value * len(tested) * factor, **options)
        assert ((None, ("a",), ("x",)) in actual) == (factor > 1)


def test_taxonomy_allows_item_and_ancestor_only_on_opposite_sides(duck):
    rows = generate_rows(random.Random(2))
    parents = {"a": "kind=x", "b": "kind=x", "c": "kind=y"}
    taxonomy = duck.create_table([(item, kind[5:]) for item, kind in parents.items()], ("item", "kind"))
    extended = rows + [(*row[:3], parents[row[3]], row[4]) for row in rows if row[3] in parents]
    expected = compute_rules(
        list(iterate_visit_windows(extended, None, True, None)), 3, related=set(map(frozenset, parents.items()))
    )
    actual = mine_rules(duck, duck.create_table(rows, COLUMNS), taxonomy=taxonomy, repeats=True, min_count=3)
    assert {rule[1:] for rule in actual} == expected.keys() and (("a",), ("kind=x",)) in expected


def test_loaded_rules_retain_labels_and_recommend(duck):
    rows = [
        (customer, at, item, name) for customer in range(3) for at, item, name in [(1, 7, "Printer"), (5, 9, "Ink")]
    ]
    table = duck.create_table(rows, ("who", "at", "item", "name"))
    with sqlmine.sequential_rules(table, duck.con, customer="who", time="at", labels="name", min_count=2) as rules:
        rules.save(f"{table}_next")
    with (
        sqlmine.load(f"{table}_next", duck.con) as loaded,
        loaded.recommend(duck.create_table([(1, 7)])) as recommendations,
    ):
        assert loaded.to_arrow()["label"].to_pylist() == ["Printer → Ink"]
        assert recommendations.to_arrow()["item"].to_pylist() == [9]


def test_attribute_applies_to_its_own_visit(duck):
    rows = [(customer, at, item, way) for customer in range(2) for at, item, way in [(1, "a", "web"), (2, "b", "shop")]]
    table = duck.create_table(rows, ("who", "at", "item", "way"))
    actual = mine_rules(duck, table, attributes="way", min_count=2, max_length=2, consequent_only=["b"])
    assert actual.keys() == {(None, ("a",), ("b",)), (None, ("way=web",), ("b",))}


def test_customer_with_10000_visits_stays_within_max_rows(duck):
    duck.run_sql("CREATE TABLE t AS SELECT 1 AS who, range AS at, range % 5 AS item FROM range(10000)")
    # Pairs of visits in one window would be 25 million rows.
    actual = mine_rules(duck, "t", within=5000, min_count=10, max_length=2, max_rows=30_000)
    assert {rule[1:]: row["count"] for rule, row in actual.items()} == {
        ((a,), (c,)): 1000 for a in range(5) for c in range(5) if a != c
    }
    with pytest.raises(LimitError, match="Shorten within"):
        mine_rules(duck, 'SELECT who, "at", "at" AS item FROM t', within=5000, max_rows=100_000)


def test_one_sided_itemsets_are_pruned_within_max_rows(duck):
    """Sixty consequent items co-occur, but never with a frequent antecedent item."""
    rows = [(customer, 1, f"once {customer}") for customer in range(4)] + [
        (customer, 2, f"i{n}") for customer in range(4) for n in range(60)
    ]
    rows += [(customer, at, item) for customer in (8, 9) for at, item in [(1, "printer"), (2, "ink")]]
    actual = mine_rules(duck, duck.create_table(rows, ("who", "at", "item")), min_count=2, max_rows=10_000)
    assert actual.keys() == {(None, ("printer",), ("ink",))}


def test_invalid_time_arguments_raise_input_error(db):
    table = db.create_table([("c", "soon", datetime.date(2026, 1, 1), 1, "a")], ("who", "words", "day", "n", "item"))
    for options, message in [
        ({"time": "words"}, "Convert it with a SQL expression (in|as) time"),
        ({"time": "day", "within": 30}, "within must be a span such as '30 days'"),
        ({"time": "n", "within": "30 days"}, "within must be a number"),
        ({"time": "day", "within": "1 month"}, "within must be a span above zero"),
        ({"time": "n", "within": 0}, "within must be a span above zero"),
        ({}, "need time"),
        ({"time": "dya"}, "Did you mean 'day'"),
        ({"time": "day", "tid": "n"}, "tid does not apply to sequential rules"),
    ]:
        with pytest.raises(InputError, match=message):
            sqlmine.sequential_rules(table, db.con, customer="who", **options)


def compute_permutation_means(rows, within, repeats, latest):
    """Each rule's mean count over all permutations of each customer's visits."""
    means = Counter()
    for customer in {row[1] for row in rows} - {None}:
        customer_rows = [row for row in rows if row[1] == customer and row[2] is not None]
        times = sorted({row[2] for row in customer_rows})
        for permutation in itertools.permutations(times):
            permuted = [(*row[:2], permutation[times.index(row[2])], *row[3:]) for row in customer_rows]
            for sides in iterate_visit_windows(permuted, within, repeats, latest):
                subsets = [list(oracle.enumerate_subsets(sorted({row[3] for row in side} - {None}))) for side in sides]
                for rule in itertools.product(*subsets):
                    means[rule] += 1 / math.factorial(len(times))
    return means


def check_expected_counts(db, seed, within, repeats, grouped):
    rng = random.Random(seed)
    rows = [
        (rng.choice(["north", None]) if grouped else None, f"c{customer}", time, item, 1)
        for customer in range(8)
        for time in rng.sample(range(9), rng.randint(1, 4))
        for item in rng.choices(["a", "b", "c", "d", None], k=rng.randint(1, 4))
    ]
    actual = mine_rules(
        db, db.create_table(rows, COLUMNS) if grouped else db.create_table([row[1:] for row in rows], COLUMNS[1:]),
        within=within, repeats=repeats, per="store" if grouped else None, adjust="visit_order",
        min_count=1, min_confidence=0, max_length=3, max_p=1, correction="bonferroni",
    )  # fmt: skip
    expected, latest = {}, max(row[2] for row in rows)
    for store in ("north", None):
        store_rows = [row for row in rows if row[0] == store]
        means = compute_permutation_means(store_rows, within, repeats, latest)
        pairs = list(iterate_visit_windows(store_rows, within, repeats, latest))
        rules = compute_rules(pairs, 1, 0, max_length=3, max_consequent=1 if within else 2)
        expected |= {(store, *rule): means[rule] for rule in rules}
    assert expected and {rule: row["expected_count"] for rule, row in actual.items()} == pytest.approx(expected, 1e-9)
    assert all(row["adjusted_lift"] == pytest.approx(row["count"] / expected[rule]) for rule, row in actual.items())


@pytest.mark.parametrize("repeats", [False, True])
@pytest.mark.parametrize(("within", "grouped"), [(None, False), (None, True), (4, False), (3, True)])
def test_expected_count_equals_mean_over_permutations(duck, within, grouped, repeats):
    check_expected_counts(duck, within or int(repeats), within, repeats, grouped)


@pytest.mark.parametrize("adjust", [None, "visit_order"])
def test_cycle_of_one_customer_is_not_significant(duck, adjust):
    table = duck.create_table([(1, at, "wxyz"[at % 4]) for at in range(400)], ("who", "at", "item"))
    assert mine_rules(duck, table, min_count=2, adjust=adjust)
    assert not mine_rules(duck, table, min_count=2, adjust=adjust, max_p=0.01)


@pytest.mark.parametrize("constraint", ["cross_category", "same_category"])
def test_category_constraint_filters_default_call(duck, constraint):
    table = duck.create_table(generate_rows(random.Random(2)), COLUMNS)
    categories = {"a": "x", "b": "x", "c": "y"}
    expected = {
        (store, (a,), (c,))
        for store, (a,), (c,) in mine_rules(duck, table, repeats=True)
        if (categories.get(a, a) == categories.get(c, c)) == (constraint == "same_category")
    }
    source = duck.create_table(list(categories.items()), ("item", "category"))
    assert expected and mine_rules(duck, table, repeats=True, **{constraint: source}).keys() == expected


def test_expected_count_on_each_engine(db):
    check_expected_counts(db, 7, 4, True, False)


@pytest.mark.parametrize(("max_length", "test_count"), [(2, 3 * 2), (None, 2 * 3 * 2)])
def test_visit_order_correction_counts_all_possible_rules(duck, max_length, test_count):
    rows = [(customer, at, item) for customer in range(30) for at, item in enumerate("ab")] + [(30, 0, "c")]
    table = duck.create_table(rows, ("who", "at", "item"))
    p_value = 1 - sum(math.exp(-15) * 15**k / math.factorial(k) for k in range(30))
    for factor in (0.99, 1.01):
        max_p = p_value * test_count * factor
        actual = mine_rules(duck, table, adjust="visit_order", min_count=2, max_length=max_length, max_p=max_p)
        assert [row["p_value"] for row in actual.values()] == pytest.approx([p_value] * (factor > 1))


@pytest.mark.parametrize("within", [None, 2])
@pytest.mark.parametrize("is_shuffled", [False, True])
def test_default_call_finds_planted_order_only(duck, within, is_shuffled):
    """Customers have favorite items, and one customer repeats a cycle. Neither is significant."""
    rng, rows = random.Random(3), [(-1, at - 400, "wxyz"[at % 4]) for at in range(400)]
    for customer in range(150):
        favorites = rng.sample("abcdefgh", 3)
        visits = [rng.sample(favorites, 2) for _ in range(8)]
        index = rng.randrange(5)
        visits[index].append("printer")
        visits[index + 1].append("ink")
        if is_shuffled:
            rng.shuffle(visits)
        rows += [(customer, at, item) for at, items in enumerate(visits) for item in items]
    table = duck.create_table(rows, ("who", "at", "item"))
    with sqlmine.sequential_rules(table, duck.con, customer="who", time="at", within=within) as result:
        first = result.to_arrow().to_pylist()[0]
        assert ("0 rules are significant" if is_shuffled else "1 rule is significant") in result.summary
        assert is_shuffled or (first["antecedent"], first["consequent"]) == (["printer"], ["ink"])


def test_visit_order_with_within_rejects_longer_consequents():
    with pytest.raises(InputError, match="set max_consequent=1"):
        sqlmine.sequential_rules("t", customer="who", time="at", within=2, adjust="visit_order", max_consequent=2)
