"""The compiled functions equal brute force at every boundary, and leave nothing on the connection."""

import os
import random
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import duckdb
import oracle
import pytest
from conftest import ROOT
from oracle import flatten_baskets, generate_random_baskets, get_itemset_counts
from test_faults import inject_fault, schedule_sigint
from test_plans import OPTION_CASES, assert_equals_brute_force

import sqlmine
from sqlmine.compiled import blocks, functions, inverted_index, support


def list_functions(db):
    return db.run_sql("SELECT function_name FROM duckdb_functions() WHERE function_name LIKE 'sqlmine%'")


@pytest.fixture(params=[1, 4], ids=["1 thread", "4 threads"])
def threaded_db(request, duck, monkeypatch):
    duck.run_sql(f"SET threads = {request.param}")
    monkeypatch.setattr(functions, "_MIN_TASK_WORK", 16)
    monkeypatch.setattr(inverted_index, "MIN_PART_ENTRIES", 16)
    yield duck
    assert list_functions(duck) == []


@pytest.fixture
def small_blocks(monkeypatch):
    """Several blocks, chunks, calls and bitmap partitions on a few hundred lines."""
    monkeypatch.setattr(blocks, "MAX_BLOCK_ROWS", 70)
    monkeypatch.setattr(support, "MAX_CALL_BYTES", 300)
    monkeypatch.setattr(support, "_PAIRS_PER_PART", 100)


@pytest.mark.parametrize("has_small_blocks", [False, True])
@pytest.mark.parametrize("options", OPTION_CASES, ids=lambda options: "-".join(options))
def test_compiled_plans_equal_brute_force_with_each_option(request, threaded_db, options, has_small_blocks):
    if has_small_blocks:
        request.getfixturevalue("small_blocks")
    seed = OPTION_CASES.index(options)
    groups = [generate_random_baskets(10 * seed + group, baskets=25, items=6) for group in range(1 + seed % 2)]
    assert_equals_brute_force(threaded_db, groups, options, compiled=True)


@pytest.mark.parametrize("basket_count", [63, 64, 65, 127, 128, 129])
@pytest.mark.parametrize("copies", [1, 7])
def test_bitmaps_equal_brute_force_at_word_boundaries(threaded_db, basket_count, copies):
    """Item -1 is the first item of `basket_count` distinct baskets, which merge where they have copies."""
    baskets = [[-1, *(n for n in range(8) if mask >> n & 1)] for mask in range(256 - basket_count, 256)] * copies
    baskets += [[n] for n in range(8)] * basket_count * copies
    rows = threaded_db.mine_itemsets(
        threaded_db.create_table(flatten_baskets(baskets)), min_count=5 * copies, compiled=True
    )
    assert get_itemset_counts(rows) == oracle.count_frequent_itemsets(baskets, 5 * copies)


@pytest.mark.parametrize("min_count", [1, 2, 9])
def test_blocks_equal_brute_force_when_empty_or_missing_an_item(threaded_db, small_blocks, min_count):
    baskets = [[0, 1, 2]] * 10 + [[]] * 500 + generate_random_baskets(3, baskets=30, items=5)
    baskets = [[str(item) for item in basket] for basket in baskets]
    rows = threaded_db.mine_itemsets(
        threaded_db.create_table(flatten_baskets(baskets)), min_count=min_count, compiled=True
    )
    assert get_itemset_counts(rows) == oracle.count_frequent_itemsets(baskets, min_count)


@pytest.mark.parametrize("in_transaction", [False, True])
@pytest.mark.parametrize(
    "tid",
    [
        "CAST(3 * tid // 2 - 110 AS TINYINT)",
        "tid + 9000000000000000000",
        "tid - 9000000000000000000",
        "CAST(tid AS UBIGINT) + 10000000000000000000",
        "(tid - 75) * 100000000000000000",
        "tid / 2",
        "CAST(tid AS TEXT)",
    ],
)
def test_baskets_are_numbered_for_any_tid_type(duck, tid, in_transaction):
    rng = random.Random(1)
    baskets = [rng.choices(range(7), k=rng.randint(1, 9)) for _ in range(150)]
    table = duck.create_table([*flatten_baskets(baskets), (None, 3), (7, None)])
    source = f"SELECT {tid} AS tid, item FROM {table} ORDER BY hash(tid, item)"
    if in_transaction:
        duck.run_sql("BEGIN")
    result = sqlmine.frequent_itemsets(source, duck.con, min_count=20, compiled=True)
    assert (get_itemset_counts(result), result.n_transactions) == (oracle.count_frequent_itemsets(baskets, 20), 150)


def test_count_pairs_equals_brute_force_with_many_items_and_long_baskets(threaded_db):
    rng = random.Random(2)
    baskets = [rng.sample(range(3000), 3) for _ in range(9000)] + [rng.sample(range(400), 250) for _ in range(5)]
    counts = Counter(x for basket in baskets for k in (1, 2) for x in combinations(sorted(basket), k))
    rows = threaded_db.mine_itemsets(
        threaded_db.create_table(flatten_baskets(baskets)), min_count=2, max_length=2, compiled=True
    )
    assert get_itemset_counts(rows) == {itemset: count for itemset, count in counts.items() if count >= 2}


@pytest.mark.parametrize("call", [sqlmine.companions, sqlmine.recommender, sqlmine.discover])
def test_pair_based_calls_equal_built_in_sql_when_compiled(threaded_db, monkeypatch, call):
    monkeypatch.setattr(
        blocks,
        "MAX_BLOCK_ROWS",
        9000 if threaded_db.run_sql("SELECT current_setting('threads') = 1")[0][0] else 1 << 20,
    )
    arguments = {"con": threaded_db.con, "tid": "order_id", "item": "product"}
    built_in, compiled = (call(ROOT / "datasets/shop.csv", compiled=x, **arguments) for x in (False, True))
    assert len(built_in) and built_in.to_arrow().to_pylist() == compiled.to_arrow().to_pylist()
    assert [any("_function" in sql for sql in x.statements) for x in (built_in, compiled)] == [False, True]


@pytest.mark.parametrize("in_transaction", [False, True])
@pytest.mark.parametrize("interrupt", [False, True], ids=["error", "ctrl-c"])
def test_no_function_remains_after_a_failed_statement(duck, monkeypatch, interrupt, in_transaction):
    source = duck.create_table(flatten_baskets([["a", "b", "c"]] * 3))
    statements = sqlmine.frequent_itemsets(source, duck.con, min_count=2, compiled=True).statements
    numbers = [n for n, sql in enumerate(statements) if "_function" in sql and "unregistered" not in sql]
    assert len(numbers) == 6
    for number in numbers:
        if in_transaction:
            duck.run_sql("BEGIN")
        with (
            inject_fault(monkeypatch, duck, number + 3 * in_transaction, interrupt),
            pytest.raises((KeyboardInterrupt, sqlmine.SqlmineError)),
        ):
            sqlmine.frequent_itemsets(source, duck.con, min_count=2, compiled=True)
        if in_transaction:
            duck.run_sql("ROLLBACK")
        assert list_functions(duck) == [], statements[number]


def test_ctrl_c_stops_a_compiled_function(request, duck, caplog):
    duck.run_sql(
        "CREATE TABLE t AS SELECT n // 40000 tid, n % 40000 item FROM range(4000000) r(n) WHERE hash(n) % 2 = 0"
    )
    schedule_sigint(request)
    with caplog.at_level("DEBUG", "sqlmine.sql"), pytest.raises(KeyboardInterrupt):
        duck.mine_itemsets("t", min_count=45, max_length=2, compiled=True, max_rows=10**10)
    assert "_frequent_2" not in caplog.text
    assert (duck.list_temp_tables(), list_functions(duck)) == ([], [])


def test_concurrent_runs_equal_brute_force_on_a_read_only_locked_database(tmp_path):
    baskets = generate_random_baskets(4, baskets=200, items=8)
    with duckdb.connect(tmp_path / "shop.duckdb") as con:
        con.execute(
            "CREATE TABLE t AS SELECT unnest(?) AS tid, unnest(?) AS item",
            list(map(list, zip(*flatten_baskets(baskets), strict=True))),
        )
    with duckdb.connect(tmp_path / "shop.duckdb", read_only=True, config={"lock_configuration": True}) as con:

        def mine(min_count):
            return get_itemset_counts(sqlmine.frequent_itemsets("t", con.cursor(), min_count=min_count, compiled=True))

        with ThreadPoolExecutor(2) as pool:
            assert list(pool.map(mine, range(2, 8))) == [
                oracle.count_frequent_itemsets(baskets, n) for n in range(2, 8)
            ]


def test_compiled_true_raises_input_error_without_duckdb_or_the_hybrid(postgres):
    source = postgres.create_table(flatten_baskets([["a", "b"]]))
    with pytest.raises(sqlmine.InputError, match="compiled=True needs DuckDB"):
        postgres.mine_itemsets(source, min_count=1, compiled=True)
    with pytest.raises(sqlmine.InputError, match="compiled=True cannot go with algorithm='apriori'"):
        postgres.mine_itemsets(source, min_count=1, compiled=True, algorithm="apriori")
    assert len(postgres.mine_itemsets(source, min_count=1, compiled=True, compute="local")) == 3


def test_small_calls_do_not_import_numba():
    script = """
import sys, sqlmine
for call in (sqlmine.association_rules, sqlmine.discover, sqlmine.companions):
    call("datasets/shop.csv", tid="order_id", item="product")
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=ROOT)


def test_kernels_are_cached_outside_a_read_only_package(tmp_path):
    shutil.copy(ROOT / "sqlmine/compiled/kernels.py", tmp_path)
    (tmp_path / "__pycache__").touch()  # Unlike a permission, a file of this name also stops root.
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    subprocess.run([sys.executable, "-c", "import kernels"], check=True, cwd=tmp_path, env=environment)
    assert list(tmp_path.rglob("kernels.count_pairs*.nbc"))


def test_pairs_are_complete_when_first_part_has_no_frequent_pair(duck, monkeypatch):
    monkeypatch.setattr(support, "MAX_CALL_BYTES", 1)
    monkeypatch.setattr(support, "_PAIRS_PER_PART", 1)
    baskets = [["a"]] * 2 + [["b", "c"]] * 3
    rows = duck.mine_itemsets(duck.create_table(flatten_baskets(baskets)), min_count=2, compiled=True)
    assert get_itemset_counts(rows) == {("a",): 2, ("b",): 3, ("c",): 3, ("b", "c"): 3}
