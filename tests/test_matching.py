"""Counting given itemsets in given baskets, against brute force."""

import math
import random
from collections import Counter, defaultdict
from contextlib import contextmanager
from itertools import combinations

import pyarrow as pa
import pytest

from sqlmine import InputError, LimitError, backends, pattern_counting
from sqlmine.pattern_counting import prefix_tree, projections
from sqlmine.sources.transaction_items import TransactionItems
from sqlmine.workspace import Workspace

COLUMNS = ("per1", "tid1", "item", "customer", "value")
TYPES = ("string", "int64", "int64", "string", "float64")


@contextmanager
def prepare_input(db, rows, patterns, grouped=False, **limits):
    """Yield a workspace, the transaction items and the pattern table. `patterns` has pairs of (group, items)."""
    workspace = Workspace(backends.connect(db.con), **limits)
    arrays = [pa.array(column, kind) for column, kind in zip(zip(*rows, strict=True), TYPES, strict=True)]
    members = [(number, group, item) for number, (group, items) in enumerate(patterns) for item in items]
    with workspace.engine.open_session(), workspace.open_scope(), workspace.engine.use_mining_settings():
        table = workspace.upload_rows(pa.table(arrays, names=COLUMNS).drop_columns([] if grouped else ["per1"]))
        extras = dict.fromkeys(COLUMNS[3:])
        source = TransactionItems(table, None, ("tid",), ("shop",) if grouped else (), extras=extras).resolve_types(
            workspace.engine
        )
        listed = workspace.upload_rows(pa.table(list(zip(*members, strict=True)), names=["number", "per1", "item"]))
        select = workspace.render_sql(
            "SELECT number, per1, array_agg(item) AS items FROM $m AS m GROUP BY number, per1", m=listed
        )
        yield workspace, source, workspace.store_table("patterns", select, numbered=True)


def fetch_results(workspace, patterns, table):
    """The rows of `table`, with each pattern's number instead of its rowid."""
    select = "SELECT p.number, t.* FROM $table AS t JOIN $patterns AS p ON p.rowid = t.pattern"
    return sorted((number, *rest) for number, _, *rest in workspace.fetch_all(select, table=table, patterns=patterns))


def generate_case(rng, groups, max_length):
    rows = []
    for group, baskets in zip(groups, (400, 5), strict=False):
        for tid in [*range(baskets), None]:
            customer = rng.choice([None, "regular", f"c{rng.randrange(150)}"])
            for _ in range(rng.randrange(1, 9)):
                row_customer = customer if rng.random() < 0.95 else rng.choice([None, "guest"])
                value = rng.choice([None, 0.1, -2.5, rng.uniform(-1, 1) * 10 ** rng.randrange(-3, 6)])
                rows.append((group, tid, rng.choice([*range(7), 0, 1, None]), row_customer, value))
    return rows, [(rng.choice(groups), rng.sample(range(8), rng.randint(1, max_length))) for _ in range(40)]


@pytest.mark.parametrize("is_projected", [False, True], ids=["full baskets", "projections"])
def test_pattern_counting_equals_brute_force_on_random_baskets(db, monkeypatch, is_projected):
    for seed in db.get_seeds(4):
        monkeypatch.setattr(projections, "should_project", lambda *_, **__: is_projected)
        grouped = seed % 2 == 0
        rows, itemsets = generate_case(random.Random(seed), ["north", None] if grouped else ["all"], 2 + seed)
        if seed == 1:
            monkeypatch.setattr(prefix_tree, "MAX_PARTITION_LOOKUPS", 120 if is_projected else 1200)
        baskets = defaultdict(list)
        for group, tid, *rest in rows:
            baskets[group, tid].append(rest)
        matches = [
            {tid: basket for (g, tid), basket in baskets.items() if g == group and tid is not None
             and set(items) <= {item for item, _, _ in basket}}
            for group, items in itemsets
        ]  # fmt: skip
        with prepare_input(db, rows, itemsets, grouped) as (workspace, source, patterns):
            classes = workspace.render_sql(
                "SELECT DISTINCT $basket, tid1 % 3 - 1 AS class FROM $rows AS l WHERE tid1 > 0",
                basket=source.get_basket_columns(),
                rows=source.select,
            )
            assert fetch_results(workspace, patterns, pattern_counting.count_patterns(workspace, source, patterns)) == [
                (number, len(matched)) for number, matched in enumerate(matches)
            ]
            assert fetch_results(
                workspace, patterns, pattern_counting.find_matching_baskets(workspace, source, patterns)
            ) == [(number, tid) for number, matched in enumerate(matches) for tid in sorted(matched)]
            by_class = Counter(
                (number, tid % 3 - 1) for number, matched in enumerate(matches) for tid in matched if tid
            )
            assert fetch_results(
                workspace, patterns, pattern_counting.count_by_class(workspace, source, patterns, classes)
            ) == sorted((*key, count) for key, count in by_class.items())
            assert fetch_results(
                workspace, patterns, pattern_counting.count_customers(workspace, source, patterns)
            ) == [
                (number, len({customer for basket in matched.values() for _, customer, _ in basket} - {None}))
                for number, matched in enumerate(matches)
            ]
            # fsum rounds the exact sum once, so it is independent of row order.
            assert fetch_results(workspace, patterns, pattern_counting.sum_values(workspace, source, patterns)) == [
                (number, math.fsum(v or 0 for basket in matched.values() for item, _, v in basket if item in items))
                for number, (matched, (_, items)) in enumerate(zip(matches, itemsets, strict=True))
            ]
        monkeypatch.undo()


def test_sum_values_is_exact_when_large_values_cancel(db):
    rows = [
        ("all", 1, 1, None, 1e15),
        ("all", 2, 1, None, 0.125),
        ("all", 3, 1, None, -1e15),
        ("all", 3, 2, None, 5e-324),
    ]
    with prepare_input(db, rows, [("all", [1])]) as (workspace, source, patterns):
        assert fetch_results(workspace, patterns, pattern_counting.sum_values(workspace, source, patterns)) == [
            (0, 0.125)
        ]


@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf])
def test_check_values_raises_input_error_for_non_finite_value(db, value):
    rows = [("all", 1, 1, None, 2.0), ("all", 2, 1, None, value), ("all", 3, 1, None, -3.0)]
    with (
        prepare_input(db, rows, [("all", [1])]) as (workspace, source, _),
        pytest.raises(InputError, match=f"value is {value} on"),
    ):
        pattern_counting.check_values(workspace, source)


def test_matching_baskets_raises_limit_error_above_lookup_limit(duck):
    rows = [("all", tid, item, None, None) for tid in range(600) for item in range(200)]
    itemsets = [("all", pair) for pair in combinations(range(200), 2)]
    with (
        prepare_input(duck, rows, itemsets, max_rows=1) as (workspace, source, patterns),
        pytest.raises(LimitError, match="lookups"),
    ):
        pattern_counting.find_matching_baskets(workspace, source, patterns)
