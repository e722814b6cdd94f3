"""Each counting plan of the hybrid equals brute force."""

import random
import re
from collections import Counter
from dataclasses import replace
from itertools import combinations

import oracle
import pyarrow as pa
import pytest
from oracle import flatten_baskets, generate_random_baskets, get_itemset_counts, get_rule_counts

import sqlmine
from sqlmine.backends import connect
from sqlmine.execution import search
from sqlmine.mining import miner
from sqlmine.mining.counting import selector
from sqlmine.workspace import budget

#: (plan that stores C^k, pass at which it starts, whether every engine supports it).
PLAN_STARTS = [
    ("words", 2, True),
    ("projected_words", 3, True),
    ("projected_words", 4, True),
    ("compiled_bitmaps", 2, False),
    ("compiled_bitmaps", 3, False),
    ("compiled_bitmaps", 5, False),
]


@pytest.fixture
def force_plan(monkeypatch):
    """`force_plan(name)` makes that plan the hybrid's only plan that stores C^k."""
    plans = selector.PLANS["hybrid"]

    def restrict_plans(name):
        monkeypatch.setitem(selector.PLANS, "hybrid", [p for p in plans if p.name == name or not p.stores_tidlists])

    return restrict_plans


@pytest.fixture
def set_costs(monkeypatch):
    def patch_costs(db, **costs):
        engine = type(connect(db.con))
        monkeypatch.setattr(engine, "costs", replace(engine.costs, **costs))

    return patch_costs


def get_plan_names(result):
    return result.passes["plan"].to_pylist()


def list_plan_starts(db):
    """Spark is slow, so it runs each plan once."""
    starts = [(plan, k) for plan, k, is_portable in PLAN_STARTS if is_portable or db.name == "duckdb"]
    return starts[:3:2] if db.name == "spark" else starts


def test_bitmap_plans_equal_brute_force_across_word_and_block_boundaries(db, force_plan):
    for plan, switch_pass in list_plan_starts(db):
        force_plan(plan)
        baskets = generate_random_baskets(switch_pass, baskets=3000, items=6) + [[f"i{n}" for n in range(6)]] * 5
        options = {"min_count": 5, "switch_pass": switch_pass, "max_length": switch_pass + 1}
        with sqlmine.frequent_itemsets(db.create_table(flatten_baskets(baskets)), db.con, **options) as result:
            assert get_plan_names(result)[switch_pass - 1 :] == [plan] * 2
            assert get_itemset_counts(result) == oracle.compute_itemsets(
                baskets, min_count=5, max_length=switch_pass + 1
            )


TAXONOMY = {"item": [f"i{n}" for n in range(9)], "kind": [f"k{n % 3}" for n in range(9)]}
OPTION_CASES = [
    {"top": 7},
    {"min_count": 2, "contains": ["i1", "i2"]},
    {"min_count": 2, "excludes": ["i0"], "max_length": 4},
    {"min_count": 2, "kind": "closed"},
    {"min_count": 3, "kind": "generators"},
    {"min_count": 3, "kind": "maximal"},
    {"min_count": 4, "taxonomy": TAXONOMY},
    {"top": 9, "taxonomy": TAXONOMY},
    {"min_count": 3, "min_confidence": 0.7, "prune_redundant": True},
    {"top": 9, "min_confidence": 0.6, "consequent_only": ["i1"]},
    {"min_count": 5, "min_confidence": 0.9, "max_consequent": 1, "taxonomy": TAXONOMY},
]


def assert_equals_brute_force(db, groups, options, **arguments):
    """Mine each list of baskets in `groups` as one group, with `options` and `arguments`."""
    rows = [(group, *row) for group, baskets in enumerate(groups) for row in flatten_baskets(baskets)]
    is_rules, oracle_options = "min_confidence" in options, {k: v for k, v in options.items() if k != "taxonomy"}
    parents = {item: f"kind={kind}" for item, kind in zip(*TAXONOMY.values(), strict=True)}
    if "taxonomy" in options:
        arguments["taxonomy"] = pa.table(TAXONOMY)
        groups = [[[*basket, *map(parents.get, basket)] for basket in baskets] for baskets in groups]
    source = db.create_table(rows, ("shop", "tid", "item"))
    result_rows = (db.mine_rules if is_rules else db.mine_itemsets)(source, per="shop", **oracle_options, **arguments)
    for group, baskets in enumerate(groups):
        expected = (oracle.compute_rules if is_rules else oracle.compute_itemsets)(
            baskets, set(map(frozenset, parents.items())), **oracle_options
        )
        actual = (get_rule_counts if is_rules else get_itemset_counts)(
            [row for row in result_rows if row["shop"] == group]
        )
        assert actual == expected, options


@pytest.mark.parametrize(("plan", "switch_pass"), [start[:2] for start in PLAN_STARTS])
def test_each_plan_equals_brute_force_with_each_option(duck, force_plan, plan, switch_pass):
    force_plan(plan)
    for seed, options in enumerate(OPTION_CASES):
        groups = [generate_random_baskets(10 * seed + group + switch_pass, items=6) for group in range(1 + seed % 2)]
        assert_equals_brute_force(duck, groups, options, switch_pass=switch_pass)


@pytest.mark.parametrize("in_transaction", [False, True])
def test_plans_equal_brute_force_with_several_candidate_batches(duck, force_plan, monkeypatch, in_transaction):
    monkeypatch.setattr(budget, "_BATCH_ROWS", 30)
    baskets = generate_random_baskets(5, baskets=80, items=9)
    source, expected = duck.create_table(flatten_baskets(baskets)), oracle.count_frequent_itemsets(baskets, 2)
    if in_transaction:
        duck.run_sql("BEGIN")
    assert get_itemset_counts(duck.mine_itemsets(source, min_count=2, switch_pass=3, packed=False)) == expected
    for plan, switch_pass in list_plan_starts(duck):
        force_plan(plan)
        assert get_itemset_counts(duck.mine_itemsets(source, min_count=2, switch_pass=switch_pass)) == expected, plan


@pytest.mark.parametrize("plan", ["projected_words", "compiled_bitmaps"])
@pytest.mark.parametrize("first_item_count", [1023, 1024, 16_385])
def test_weighted_bitmaps_equal_brute_force_with_duplicate_baskets(duck, force_plan, plan, first_item_count):
    """Item 0 is in `first_item_count` baskets. From 1,024 on, its bits have several exponents."""
    force_plan(plan)
    copies = [1, 3, 4, 5, 63, 64, 256]
    distinct_baskets = [(0, *others) for others in combinations(range(1, 6), 3)]
    baskets = [
        basket
        for basket, count in zip(distinct_baskets, [*copies, first_item_count - sum(copies)], strict=False)
        for _ in range(count)
    ]
    baskets += [(1, 2, 3, 4, 5)] * first_item_count
    assert get_itemset_counts(
        duck.mine_itemsets(baskets, min_count=1, switch_pass=3)
    ) == oracle.count_frequent_itemsets(baskets, 1)


def test_projected_words_equals_brute_force_with_weighted_bits_on_every_engine(db, force_plan):
    force_plan("projected_words")
    baskets = [(0, 1, 2)] * 4321 + [(0, 1, 3)] * 70 + [(1, 2, 3)] * 5000
    result_rows = db.mine_itemsets(db.create_table(flatten_baskets(baskets)), min_count=1, switch_pass=3)
    assert get_itemset_counts(result_rows) == oracle.count_frequent_itemsets(baskets, 1)


def test_selector_switches_plan_when_the_active_plan_costs_more(duck, set_costs, monkeypatch):
    set_costs(duck, statement=1)
    monkeypatch.setattr(selector.Words, "estimate_cost", lambda plan, context: 0 if context.k == 2 else 1e18)
    rng = random.Random(0)
    baskets = [[item for item in range(60) if rng.random() < 0.18] for _ in range(6000)]
    result = sqlmine.frequent_itemsets(
        duck.create_table(flatten_baskets(baskets)), duck.con, min_count=45, max_length=3, compiled=False
    )
    assert get_plan_names(result)[1] == "words" != get_plan_names(result)[2]
    subsets = Counter(x for basket in baskets for k in range(1, 4) for x in combinations(basket, k))
    assert get_itemset_counts(result) == {x: count for x, count in subsets.items() if count >= 45}


def test_hybrid_lists_every_subset_of_perfect_extensions(db):
    for seed in db.get_seeds(8):
        rng = random.Random(seed)
        patterns = [rng.sample(range(24), 11) for _ in range(6)]
        baskets = [[x for x in rng.choice(patterns) if rng.random() < 0.93] + [99] for _ in range(25)]
        with sqlmine.frequent_itemsets(db.create_table(flatten_baskets(baskets)), db.con, min_count=2) as result:
            expected = oracle.count_frequent_itemsets(baskets, 2)
            assert get_itemset_counts(result) == expected
            passes = result.passes.to_pylist()
            assert passes[-1]["method"] == "implied"
            assert [p["frequent"] for p in passes] == [sum(len(x) == p["k"] for x in expected) for p in passes]


@pytest.mark.parametrize("kind", ["closed", "maximal", "generators"])
def test_kind_equals_brute_force_when_perfect_extensions_are_skipped(duck, monkeypatch, kind):
    for seed in range(16):
        rng = random.Random(seed)
        monkeypatch.setattr(miner, "_should_skip_implied", lambda level, start=2 + seed % 3: level.k >= start)
        patterns = [rng.sample(range(10), 6) for _ in range(5)]
        baskets = [[x for x in rng.choice(patterns) if rng.random() < 0.93] + [99] for _ in range(25)]
        options = {"min_count": rng.randint(1, 4), "kind": kind} | rng.choice([{}, {"contains": [1, 2]}])
        result_rows = duck.mine_itemsets(duck.create_table(flatten_baskets(baskets)), **options)
        assert get_itemset_counts(result_rows) == oracle.compute_itemsets(baskets, **options)


@pytest.mark.parametrize("kind", ["closed", "maximal", "generators"])
def test_kind_returns_result_when_frequent_itemsets_exceed_max_rows(db, kind):
    first, second, shared = tuple(range(90)), tuple(range(50, 120)), tuple(range(50, 90))
    expected = {
        "closed": {first: 3, second: 2, shared: 5},
        "maximal": {first: 3, second: 2},
        "generators": {(n,): 3 if n < 50 else 2 for n in range(120) if n not in shared},
    }
    source = db.create_table(flatten_baskets([first] * 3 + [second] * 2))
    assert get_itemset_counts(db.mine_itemsets(source, min_count=2, kind=kind)) == expected[kind]


@pytest.mark.parametrize("items", [65_535, 65_538])
@pytest.mark.parametrize("plan", ["projected_words", "compiled_bitmaps"])
def test_plans_equal_brute_force_at_the_two_byte_code_limit(duck, force_plan, items, plan):
    force_plan(plan)
    baskets = [[n, n + 1, n + 2] for n in range(0, items, 3)] * 2
    result = sqlmine.frequent_itemsets(baskets, duck.con, min_count=2, switch_pass=3)
    assert get_itemset_counts(result) == oracle.count_frequent_itemsets(baskets, 2)


@pytest.mark.parametrize(
    ("items", "memory_limit", "aggregation"), [(2500, None, "an array"), (20_000, "20MB", "a hash table")]
)
def test_pairs_plan_equals_self_join_with_several_code_ranges(duck, items, memory_limit, aggregation):
    rng = random.Random(items)
    row_count = 1_500_000 if items < 5000 else 240_000
    rows = duck.con.sql(
        f"SELECT n // 12 AS tid, (hash(n) % {items})::INT AS item FROM range({row_count}) r(n)"
    ).to_arrow_table()
    min_count = 8 if items < 5000 else 2
    source = duck.create_table(rows.take(rng.sample(range(len(rows)), len(rows))))
    result = sqlmine.frequent_itemsets(
        source, duck.con, min_count=min_count, max_length=2, memory_limit=memory_limit, compiled=False
    )
    reason = result.passes["reason"][1].as_py()
    assert aggregation in reason and " 1 range" not in reason
    expected = duck.run_sql(
        f"WITH d AS (SELECT DISTINCT * FROM {source}) SELECT [a.item, b.item], count(*) FROM d a"
        f" JOIN d b ON a.tid = b.tid AND a.item < b.item GROUP BY 1 HAVING count(*) >= {min_count} ORDER BY 1"
    )
    assert (
        expected and duck.run_sql(f"SELECT itemset, count FROM {result.name} WHERE length = 2 ORDER BY 1") == expected
    )


@pytest.mark.parametrize("seed", range(30))
def test_hybrid_equals_brute_force_with_random_unit_costs(duck, set_costs, seed):
    rng = random.Random(seed)
    costs = {"compiled_pair": [0.5, 1e6], "array_cells": [0, 1 << 10, 1 << 13], "statement": [1, 1e6]}
    costs["hashed_pair"] = [20, 1e6]
    set_costs(duck, **{name: rng.choice(values) for name, values in costs.items()})
    items, skew, min_count = rng.choice([6, 30, 90, 300]), rng.choice([1, 3]), rng.randint(1, 5)
    groups = [
        [[int(items * rng.random() ** skew) for _ in range(rng.randint(1, 7))] for _ in range(rng.randint(1, 400))]
        for _ in range(rng.choice([1, 3]))
    ]
    rows = [(group, *row) for group, baskets in enumerate(groups) for row in flatten_baskets(baskets)]
    source = duck.create_table(rows, ("shop", "tid", "item"))
    result_rows = duck.mine_itemsets(
        source, per="shop", min_count=min_count, switch_pass=rng.choice([None, 2, 3, 3, 4])
    )
    for group, baskets in enumerate(groups):
        assert get_itemset_counts(
            [row for row in result_rows if row["shop"] == group]
        ) == oracle.count_frequent_itemsets(baskets, min_count)


@pytest.mark.parametrize(
    "options",
    [
        {"top": 5},
        {"min_count": 2, "max_p": 0.5, "value": "1", "prune_redundant": True},
    ],
)
def test_window_aggregates_run_with_the_optimizer_enabled(duck, options):
    """Without the optimizer, DuckDB recomputes the window for each row, which takes quadratic time."""
    result = sqlmine.association_rules(
        duck.create_table(flatten_baskets(generate_random_baskets(1, baskets=200, items=7))), duck.con, **options
    )
    is_optimizer_on, optimizer_states = True, []
    for sql in result.statements:
        if setting := re.search(r"enable_optimizer = (\w+)", sql):
            is_optimizer_on = setting[1] == "True"
        if re.search(r"(?<!ROW_NUMBER\()(?<!RANK\()\) OVER ", sql):
            optimizer_states.append(is_optimizer_on)
    assert optimizer_states and all(optimizer_states)


@pytest.mark.parametrize("engine", ["duck", "postgres"])
def test_top_rules_equal_brute_force_with_a_pilot_sample(request, monkeypatch, engine):
    monkeypatch.setattr(search, "_PILOT_MIN_ROWS", 0)
    db = request.getfixturevalue(engine)
    for seed in db.get_seeds(8):
        groups = [generate_random_baskets(seed, baskets=400), generate_random_baskets(seed + 50, baskets=6)]
        rows = [(group, *row) for group, baskets in enumerate(groups) for row in flatten_baskets(baskets)]
        options = {"top": [3, 40][seed % 2], "min_confidence": [0.5, 0.9][seed // 2 % 2]}
        result_rows = db.mine_rules(db.create_table(rows, ("shop", "tid", "item")), per="shop", **options)
        for group, baskets in enumerate(groups):
            assert get_rule_counts([row for row in result_rows if row["shop"] == group]) == oracle.compute_rules(
                baskets, **options
            ), seed
