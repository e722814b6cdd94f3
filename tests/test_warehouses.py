"""compute="local": reading from, and saving to, real warehouses through every connection type."""

import datetime
import itertools
import subprocess
import sys
import traceback
from contextlib import ExitStack, closing, nullcontext, suppress
from decimal import Decimal

import oracle
import pyarrow as pa
import pyarrow.parquet
import pytest
import warehouses
from conftest import get_saved_summary
from warehouses import import_or_skip

import sqlmine
from sqlmine import EngineError, InputError
from sqlmine.backends.base import Engine
from sqlmine.backends.postgres import adapter
from sqlmine.backends.remote import dbapi
from sqlmine.workspace.progress import Progress

pytest_plugins = ["warehouses"]
BASKETS = oracle.generate_random_baskets(3, 40, 6)
ROWS = oracle.flatten_baskets(BASKETS)
EXPECTED_RULES = oracle.compute_rules(BASKETS, min_count=2)


@pytest.fixture
def small_batches(monkeypatch):
    for module in (dbapi, adapter):
        monkeypatch.setattr(module, "BATCH_ROWS", 2)


def fetch_rows(result):
    with result:
        return result.to_arrow().to_pylist()


def mine_rules(source, con, **options):
    return sqlmine.association_rules(source, con, **{"min_count": 2} | options)


def mine_itemset_counts(source, con, **options):
    return oracle.get_itemset_counts(fetch_rows(sqlmine.frequent_itemsets(source, con, **{"min_count": 1} | options)))


def assert_round_trip(source, con, name, **options):
    """Assert that the rules of `source` are correct and load unchanged from table `name`. Return the summary."""
    with mine_rules(source, con, **options) as result:
        assert oracle.get_rule_counts(result) == EXPECTED_RULES
        result.save(name)
        with sqlmine.load(name, con, options.get("compute")) as loaded:
            assert loaded.to_arrow().equals(result.to_arrow())
        return result.summary


# Reading


def test_local_compute_pushes_projection_and_filter_into_one_query(warehouse):
    rows = [(tid, item, 1, "secret") for tid, item in ROWS] + [(99, "i0", 2, "secret")]
    table = warehouse.create_table(rows, ("basket", "product", "shop", "card"))
    with mine_rules(table, warehouse.con, tid="basket", item="product", where="shop = 1") as result:
        assert oracle.get_rule_counts(result) == EXPECTED_RULES and "compute='local'" in result.summary
        assert result.con.sql(f"SELECT count(*) FROM {result.name}").fetchall() == [(len(EXPECTED_RULES),)]
        (query,) = [statement for statement in result.statements if table in statement]
        assert "shop = 1" in query and "card" not in query


def test_mining_options_on_warehouse_match_duckdb(warehouse, small_batches):
    start_date = datetime.date(2026, 1, 1)
    rows = [
        (tid, item, tid % 2, tid % 7, Decimal(tid) / 4, start_date + datetime.timedelta(tid), f"{item}!")
        for tid, item in ROWS
    ]
    columns = ("tid", "item", "shop", "buyer", "price", "day", "title")
    transaction_items = pa.table(list(zip(*rows, strict=True)), names=columns)
    taxonomy = pa.table({"item": ["i0", "i1"], "kind": ["tea", "tea"]})
    table, taxonomy_table = warehouse.create_table(transaction_items), warehouse.create_table(taxonomy)
    for options in (
        {"per": "shop", "value": "price * 2", "top": 5, "by": "value"},
        {"customer": "buyer", "labels": "title", "contains": "i1", "attributes": "shop"},
    ):
        assert fetch_rows(mine_rules(table, warehouse.con, **options)) == fetch_rows(
            mine_rules(transaction_items, None, **options)
        )
    query = f"SELECT tid, item FROM {table}"
    with (
        mine_rules(query, warehouse.con, taxonomy=taxonomy_table) as warehouse_result,
        mine_rules(transaction_items, None, taxonomy=taxonomy) as duckdb_result,
    ):
        assert warehouse_result.to_arrow().equals(duckdb_result.to_arrow())
        assert fetch_rows(warehouse_result.recommend(table)) == fetch_rows(duckdb_result.recommend(transaction_items))
        assert fetch_rows(warehouse_result.baskets(["tea"])) == fetch_rows(duckdb_result.baskets(["tea"]))
    for mining_function, options in [
        (sqlmine.companions, {"by": "count"}),
        (sqlmine.sequential_rules, {"customer": "buyer", "time": "day", "within": "9 days", "min_count": 2}),
    ]:
        assert (
            fetch_rows(mining_function(table, warehouse.con, **options))
            == fetch_rows(mining_function(transaction_items, **options))
            != []
        )


def test_local_compute_reads_onehot_layout_and_empty_source(warehouse):
    table = warehouse.create_table([(1, 0, 7), (1, 1, 8)], ("a", "b", "serial"))
    assert mine_itemset_counts(table, warehouse.con, layout="onehot", ignore="serial") == {
        ("a",): 2,
        ("b",): 1,
        ("a", "b"): 1,
    }
    with sqlmine.frequent_itemsets(warehouse.create_table(ROWS), warehouse.con, where="tid < 0") as result:
        assert (len(result), result.n_transactions) == (0, 0)


def test_itemsets_are_independent_of_collation_nulls_and_batch_size(warehouse, small_batches):
    rows = [("k", None, None)] * 3 + [("k", "tea", Decimal("1.5")), ("K", "Tea", Decimal("0.125")), ("K", "tea ", None)]
    table = warehouse.create_table(rows, ("tid", "item", "price"))
    collation = {"mysql": "utf8mb4_general_ci", "sqlite": "NOCASE"}.get(warehouse.dialect)
    source = (
        f"SELECT tid COLLATE {collation} AS tid, item COLLATE {collation} AS item, price FROM {table}"
        if collation
        else table
    )
    result_rows = fetch_rows(sqlmine.frequent_itemsets(source, warehouse.con, min_count=1, max_length=1, value="price"))
    assert {row["itemset"][0]: (row["support"], row["value"] or 0) for row in result_rows} == {
        "tea": (0.5, 1.5), "Tea": (0.5, 0.125), "tea ": (0.5, 0),
    }  # fmt: skip


@pytest.mark.parametrize("batch_size", [1, 2, 100])
def test_sqlite_mixed_type_column_is_read_at_any_batch_size(sqlite, monkeypatch, batch_size):
    monkeypatch.setattr(dbapi, "BATCH_ROWS", batch_size)
    sqlite.run_sql("CREATE TABLE t (tid, item, price)")
    large_tid = 2**53
    rows = [(large_tid, 7, 1), (large_tid + 1, 7.0, 0.5), (0.5, "7a", None), (0.5, 7.5, 2), (0.5, 7, 2)]
    sqlite.con.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
    result_rows = fetch_rows(sqlmine.frequent_itemsets("t", sqlite.con, min_count=1, max_length=1, value="price"))
    assert {row["itemset"][0]: row["count"] for row in result_rows} == {"7": 3, "7a": 1, "7.5": 1}
    assert result_rows[0]["value"] == 3.5 and sqlite.con.in_transaction


@pytest.mark.parametrize(
    ("fixture_name", "expression", "expected"),
    [
        ("mariadb", "CAST(18446744073709551615 AS UNSIGNED)", 2**64 - 1),
        ("mariadb", "CAST(1.25 AS DECIMAL(6, 2))", Decimal("1.25")),
        ("mariadb", "CAST('2026-01-14' AS DATE)", datetime.date(2026, 1, 14)),
        ("mariadb", "CAST('a' AS BINARY)", b"a"),
        ("clickhouse", "CAST('tea' AS Enum('tea' = 1))", "tea"),
        ("clickhouse", "toFixedString('ab', 4)", "ab"),
        ("clickhouse", "toUInt64(18446744073709551615)", 2**64 - 1),
        (
            "clickhouse",
            "toDateTime('2026-01-14 10:00:00', 'UTC')",
            datetime.datetime(2026, 1, 14, 10, tzinfo=datetime.UTC),
        ),
        ("clickhouse", "toDate('2026-01-14')", datetime.date(2026, 1, 14)),
        ("psycopg2", "1.25", Decimal("1.25")),
        ("psycopg2", "'ab'::char(4)", "ab"),
        ("psycopg2", "'a'::bytea", b"a"),
        ("psycopg2", "'61f0c404-5cb3-11e7-907b-a6006ad3dba0'::uuid", "61f0c404-5cb3-11e7-907b-a6006ad3dba0"),
    ],
)
def test_typed_values_are_preserved_by_read_save_and_load(request, fixture_name, expression, expected):
    warehouse = request.getfixturevalue(fixture_name)
    target_table = warehouse.generate_table_name()
    source = f"SELECT 1 AS tid, {expression} AS item, {expression} AS shop"
    with sqlmine.frequent_itemsets(source, warehouse.con, min_count=1, per="shop") as result:
        result.save(target_table)
        for (row,) in (result.to_arrow().to_pylist(), fetch_rows(sqlmine.load(target_table, warehouse.con))):
            assert (row["itemset"], row["shop"]) == ([expected], expected)


def test_invalid_arguments_raise_input_error_with_cause(warehouse):
    table = warehouse.create_table(ROWS, name=f"order_lines_{warehouse.generate_table_name()}")
    for source, options, message in [
        (table[1:], {}, f"Did you mean '{table}'"),
        (table, {"item": "itme"}, "Did you mean 'item'"),
        (table, {"where": "stor = 1"}, "stor"),
        (table, {"where": f"1 = 1; DROP TABLE {table}"}, "one SQL expression"),
        (table, {"compute": "database"}, "needs a connection of DuckDB, psycopg 3 or Spark"),
    ]:
        with pytest.raises(InputError, match=message):
            mine_rules(source, warehouse.con, **options)
    assert len(warehouse.run_sql(f"SELECT * FROM {table}")) == len(ROWS)


# Connection types


def test_local_compute_round_trips_on_native_engine(db):
    table = db.create_table(ROWS)
    assert "compute='local'" in assert_round_trip(table, db.con, f"{table}_rules", compute="local")
    with sqlmine.load(f"{table}_rules", db.con) as loaded:
        assert oracle.get_rule_counts(loaded) == EXPECTED_RULES and loaded.con is db.con
    if db.name != "postgres":
        frame = db.con.table(table)
        with mine_rules(frame, None, compute="local") as result:
            assert oracle.get_rule_counts(result) == EXPECTED_RULES and result.con is not db.con


def test_sqlalchemy_url_engine_and_connection_round_trip(
    sqlite, mariadb, mariadb_socket, psycopg2, postgres_url, tmp_path
):
    sqlalchemy = import_or_skip("sqlalchemy")
    for warehouse, url, compute in [
        (sqlite, f"sqlite:///{tmp_path}/shop.sqlite", "local"),
        (mariadb, f"mysql+pymysql://root@/shop?unix_socket={mariadb_socket}", "local"),
        (psycopg2, postgres_url.replace("://", "+psycopg2://"), "local"),
        (psycopg2, postgres_url.replace("://", "+psycopg://"), "database"),
    ]:
        table, engine = warehouse.create_table(ROWS), sqlalchemy.create_engine(url)
        with engine.connect() as connection:
            for con in (url, engine, connection) if warehouse is not psycopg2 else (engine,):
                with mine_rules(table, con) as result:
                    result.save(target_table := warehouse.generate_table_name())
                    assert f"(compute='{compute}')" in result.summary
                assert len(warehouse.run_sql(f"SELECT * FROM {target_table}")) == len(EXPECTED_RULES)
                assert oracle.get_rule_counts(fetch_rows(sqlmine.load(target_table, con))) == EXPECTED_RULES
        assert engine.pool.checkedout() == 0
        engine.dispose()


def test_ibis_table_and_backend_round_trip(sqlite, duck, tmp_path):
    ibis = import_or_skip("ibis")
    transaction_items = pa.table(list(zip(*ROWS, (99, "i0"), strict=True)), names=["tid", "item"])
    sqlite.create_table(transaction_items, name="order_lines")
    duck.create_table(transaction_items, name="order_lines")
    datafusion_context = import_or_skip("datafusion").SessionContext()
    datafusion_context.from_arrow(transaction_items, "order_lines")
    for backend, compute in [
        (ibis.sqlite.connect(tmp_path / "shop.sqlite"), "local"),
        (ibis.duckdb.from_connection(duck.con), "database"),
        (ibis.datafusion.connect(datafusion_context), "local"),
    ]:
        table = backend.table("order_lines")
        with mine_rules(table.filter(table.tid < 99), None) as result:
            assert oracle.get_rule_counts(result) == EXPECTED_RULES and f"(compute='{compute}')" in result.summary
            with pytest.raises(InputError, match="is the source"):
                result.save("order_lines", replace=True)
        assert (
            oracle.get_rule_counts(fetch_rows(mine_rules("order_lines", backend, where="tid < 99"))) == EXPECTED_RULES
        )
        assert_round_trip(table.filter(table.tid < 99), backend, "rules")


def test_dialect_is_detected_for_wrapped_and_adbc_connections(sqlite, psycopg2, postgres_url):
    class Wrapper:
        """Like an ODBC or a tracing connection, whose class does not identify the dialect."""

        def __init__(self, con):
            self.cursor, self.commit, self.rollback = con.cursor, con.commit, con.rollback

    assert "SQLite" in assert_round_trip(sqlite.create_table(ROWS), Wrapper(sqlite.con), "rules")
    with import_or_skip("adbc_driver_postgresql.dbapi").connect(postgres_url) as con:
        assert "PostgreSQL" in assert_round_trip(
            psycopg2.create_table(ROWS), con, target_table := psycopg2.generate_table_name()
        )
        assert len(psycopg2.run_sql(f"SELECT * FROM {target_table}")) == len(EXPECTED_RULES)


def test_clickhouse_dbapi_and_connect_clients_round_trip():
    for connect in (
        import_or_skip("chdb.dbapi").connect,
        lambda: import_or_skip("clickhouse_connect").get_client(interface="chdb"),
    ):
        with closing(connect()) as con:
            warehouse = warehouses.Warehouse("clickhouse", con)
            assert "ClickHouse" in assert_round_trip(warehouse.create_table(ROWS), con, warehouse.generate_table_name())


def test_dict_cursor_connection_reads_temp_table(mariadb, psycopg2):
    extras, cursors = import_or_skip("psycopg2.extras"), import_or_skip("pymysql.cursors")
    for warehouse, con in [
        (mariadb, mariadb.reconnect(cursorclass=cursors.DictCursor)),
        (psycopg2, psycopg2.reconnect(cursor_factory=extras.RealDictCursor)),
    ]:
        with closing(con):
            con.cursor().execute(f"CREATE TEMPORARY TABLE own AS SELECT * FROM {warehouse.create_table(ROWS)}")
            assert oracle.get_rule_counts(fetch_rows(mine_rules("own", con))) == EXPECTED_RULES


def test_cli_mines_sqlite_file_and_missing_file_raises_input_error(sqlite, tmp_path):
    arguments = [
        "rules",
        sqlite.create_table(ROWS),
        "--db",
        tmp_path / "shop.sqlite",
        "--min-count",
        "2",
        "--into",
        "rules",
    ]
    subprocess.run([sys.executable, "-m", "sqlmine", *arguments], check=True, capture_output=True)
    assert len(sqlite.run_sql("SELECT * FROM rules")) == len(EXPECTED_RULES)
    with pytest.raises(InputError, match="never creates one"):
        mine_rules("t", f"sqlite:///{tmp_path}/missing.sqlite")


def test_connection_error_traceback_omits_password(mariadb_socket, postgres_url, tmp_path):
    secret = "hunter" + "2secret"
    for url in [
        f"mysql://nobody:{secret}@/shop?unix_socket={mariadb_socket}",
        f"mysql://nobody:x@/shop?unix_socket={mariadb_socket}&port={secret}&password={secret}",
        f"nosuchdriver://nobody:{secret}@/shop",
        f"no such://nobody:{secret}@/shop",
        f"postgresql+psycopg2://nobody:{secret}@/shop?host={tmp_path}",
        f"postgresql://nobody:{secret}%zz@/shop?host={tmp_path}",
        f"Driver=x;UID=nobody;PWD={secret}",
    ]:
        with pytest.raises(InputError) as exception_info:
            mine_rules("t", url, compute="local")
        assert secret not in "".join(traceback.format_exception(exception_info.value))


def test_local_compute_reads_standby_with_select_only_role(postgres, postgres_url):
    table, role = postgres.create_table(ROWS), f"reader_{postgres.create_table([(1, 1)])}"
    postgres.run_sql(f"CREATE ROLE {role} LOGIN; GRANT SELECT ON {table} TO {role}")
    with mine_rules(table, postgres.con) as result:
        result.save(f"{table}_rules")
    with warehouses.start_postgres_standby(postgres_url) as standby:
        with pytest.raises(EngineError, match=r"compute=.local"):
            mine_rules(table, standby)
        with mine_rules(table, standby.replace("postgres@", f"{role}@"), compute="local") as result:
            assert oracle.get_rule_counts(result) == EXPECTED_RULES
            with pytest.raises(EngineError, match="read-only"):
                result.save("rules")
        assert oracle.get_rule_counts(fetch_rows(sqlmine.load(f"{table}_rules", standby, "local"))) == EXPECTED_RULES


def test_postgres_url_supports_latin1_connection_limit_and_column_grants(postgres, postgres_url):
    name = f"latin_{postgres.create_table([(1, 1)])}"
    postgres.run_sql(f"CREATE DATABASE {name} ENCODING 'LATIN1' TEMPLATE template0")
    postgres.run_sql(f"CREATE ROLE {name} LOGIN CONNECTION LIMIT 1")
    url = postgres_url.replace("/postgres?", f"/{name}?")
    with import_or_skip("psycopg").connect(url) as con:
        con.execute("CREATE TABLE t AS SELECT 1 AS tid, ARRAY['café'] AS item, 'x' AS card")
        con.execute(f"GRANT SELECT (tid, item) ON t TO {name}")
    for connection_url in (url, url.replace("postgres@", f"{name}@")):
        assert mine_itemset_counts("t", connection_url, compute="local") == {("café",): 1}


def test_slow_postgres_run_summary_suggests_local_compute(postgres, monkeypatch):
    monkeypatch.setattr(sqlmine.backends, "_SLOW_RUN_SECONDS", 0)
    with mine_rules(postgres.create_table(ROWS), postgres.con) as result:
        assert "compute='database'" in result.summary and "compute='local'" in result.summary


@pytest.mark.parametrize("fixture_name", ["sqlite", "mariadb", "psycopg2"])
def test_local_compute_reads_uncommitted_rows_and_keeps_transaction_open(request, fixture_name):
    warehouse = request.getfixturevalue(fixture_name)
    table, target_table = warehouse.create_table([(1, "a")]), warehouse.generate_table_name()
    warehouse.con.cursor().execute(f"INSERT INTO {table} VALUES (2, 'a')")
    with pytest.raises(InputError):
        mine_itemset_counts(table, warehouse.con, where="nothing = 1")
    with sqlmine.frequent_itemsets(table, warehouse.con, min_count=1) as result:
        assert oracle.get_itemset_counts(result) == {("a",): 2}
        with pytest.raises(InputError, match="would commit") if fixture_name == "mariadb" else nullcontext():
            result.save(target_table)
    warehouse.con.rollback()
    assert target_table not in warehouse.list_tables() and mine_itemset_counts(table, warehouse.con) == {("a",): 1}
    with closing(warehouse.reconnect()) as other_connection:  # DROP blocks if the run leaked a lock.
        other_connection.cursor().execute(f"DROP TABLE {table}")


# Saving


def test_load_returns_saved_rows_and_summary_with_special_characters(warehouse):
    special_characters = 'it\'s "a" `b` \\n \n %s {x}, é😀'
    transaction_items = [
        (tid, item and item + special_characters, tid % 2 == 0, Decimal(tid) / 3 // Decimal("0.01") / 100)
        for tid, item in ROWS
    ]
    table, target_table = (
        warehouse.create_table(transaction_items, ("tid", "item", "even", "price")),
        f"{warehouse.generate_table_name()} o'k",
    )
    with mine_rules(table, warehouse.con, per="even", value="price", measures=["jaccard"]) as result:
        assert float("inf") in result.to_arrow()["conviction"].to_pylist()
        result.save(target_table)
        with sqlmine.load(target_table, warehouse.con) as loaded:
            assert loaded.to_arrow().equals(result.to_arrow()) and loaded.summary == get_saved_summary(result)
            assert len(fetch_rows(loaded.baskets(["i1" + special_characters]))) == sum(
                "i1" in basket for basket in BASKETS
            )
    with mine_rules(table, warehouse.con, min_count=99) as empty_result:
        empty_result.save(target_table, replace=True)
        with sqlmine.load(target_table, warehouse.con) as loaded:
            assert loaded.to_arrow().equals(empty_result.to_arrow())
    with pytest.raises(InputError, match="not saved by sqlmine"):
        sqlmine.load(table, warehouse.con)


def test_save_stores_lists_as_arrays_or_json(warehouse):
    with sqlmine.frequent_itemsets([[1, 2]], warehouse.con, min_count=1, min_length=2) as result:
        result.save(target_table := warehouse.generate_table_name())
    expected = "[1,2]" if warehouse.dialect in ("sqlite", "mysql") else [1, 2]
    assert warehouse.run_sql(f"SELECT itemset FROM {target_table}") == [(expected,)]


def test_save_preserves_source_table_and_dependent_views(warehouse):
    table, view, target_table, dependent_view = (
        warehouse.create_table(ROWS),
        *(warehouse.generate_table_name() for _ in range(3)),
    )
    warehouse.run_sql(f"CREATE VIEW {view} AS SELECT * FROM {table}")
    with mine_rules(view, warehouse.con) as rules, sqlmine.frequent_itemsets(table, warehouse.con) as itemsets:
        for name in (table, view):
            with pytest.raises(InputError, match="is the source"):
                rules.save(name, replace=True)
        rules.save(target_table)
        with pytest.raises(InputError, match="exists"):
            rules.save(target_table)
        warehouse.run_sql(f"CREATE VIEW {dependent_view} AS SELECT lift FROM {target_table}")
        with pytest.raises(InputError, match="is unchanged"):
            itemsets.save(target_table, replace=True)
    with mine_rules(table, warehouse.con, top=3) as top_rules:
        top_rules.save(target_table, replace=True)
    assert len(warehouse.run_sql(f"SELECT * FROM {dependent_view}")) == 3
    assert len(warehouse.run_sql(f"SELECT * FROM {table}")) == len(ROWS)


def test_mariadb_replace_keeps_grants_and_rejects_base_table_of_unreadable_view(mariadb):
    table, view, target_table, user = mariadb.create_table(ROWS), *(mariadb.generate_table_name() for _ in range(3))
    assert_round_trip(table, mariadb.con, target_table)
    mariadb.run_sql(f"CREATE VIEW {view} AS SELECT * FROM {table}")
    mariadb.run_sql(f"CREATE USER {user}@localhost")
    for grant in (f"SELECT ON {target_table}", f"SELECT ON {view}", f"ALL ON {table}"):
        mariadb.run_sql(f"GRANT {grant} TO {user}@localhost")
    with mariadb.reconnect(user, autocommit=True) as reader:
        for options in ({"top": 3}, {"top": 3, "measures": "jaccard"}):
            with mine_rules(table, mariadb.con, **options) as result:
                result.save(target_table, replace=True)
            assert reader.cursor().execute(f"SELECT * FROM {target_table}") == 3
        with mine_rules(view, reader) as result, pytest.raises(InputError, match="is the source"):
            result.save(table, replace=True)


def test_mariadb_column_grant_suffices_for_mining(mariadb):
    table, user = (
        mariadb.create_table([(*row, "x") for row in ROWS], ("tid", "item", "card")),
        mariadb.generate_table_name(),
    )
    mariadb.run_sql(f"CREATE USER {user}@localhost")
    mariadb.run_sql(f"GRANT SELECT (tid, item) ON {table} TO {user}@localhost")
    with mariadb.reconnect(user) as reader:
        result = mine_rules(table, reader)
    with result, pytest.raises(EngineError, match="the connection is closed"):
        assert oracle.get_rule_counts(result) == EXPECTED_RULES
        result.save("rules")


def test_append_keeps_all_runs_and_load_returns_latest(warehouse):
    table, history = (
        warehouse.create_table([(tid, item and int(item[1:])) for tid, item in ROWS]),
        warehouse.generate_table_name(),
    )
    for options in ({"top": 5}, {"where": "tid < 0"}, {"top": 3}):
        with mine_rules(table, warehouse.con, **options) as result:
            result.save(history, append=True)
            assert fetch_rows(sqlmine.load(history, warehouse.con)) == result.to_arrow().to_pylist()
    assert warehouse.run_sql(f"SELECT count(*) AS n FROM {history} GROUP BY mined_at ORDER BY mined_at") == [(5,), (3,)]


# Lost connections


def make_connection_killer(warehouse, application_name):
    """Return a function that kills connections: by `application_name` on PostgreSQL, all newer ones on MariaDB."""
    if warehouse.dialect == "postgres":
        id_query = f"SELECT pid FROM pg_stat_activity WHERE application_name = '{application_name}'"
        return lambda: warehouse.run_sql(f"SELECT pg_terminate_backend(pid, 5000) FROM ({id_query}) AS o")
    id_query = "SELECT id FROM information_schema.processlist WHERE id > connection_id()"
    return lambda: [warehouse.run_sql(f"KILL {connection_id}") for (connection_id,) in warehouse.run_sql(id_query)]


@pytest.mark.parametrize("driver_name", ["mariadb", "psycopg2", "adbc"])
def test_disconnect_during_fetch_raises_engine_error(request, monkeypatch, driver_name):
    warehouse = request.getfixturevalue("psycopg2" if driver_name == "adbc" else driver_name)
    if driver_name == "mariadb":
        con, source = warehouse.reconnect(), "SELECT seq AS tid, 1 AS item FROM seq_1_to_9000000"
    else:
        source = "SELECT generate_series(1, 9000000) AS tid, 1 AS item"
        url = request.getfixturevalue("postgres_url") + "&application_name=cut"
        con = url if driver_name == "adbc" else warehouse.reconnect(application_name="cut")
    kill_connections = make_connection_killer(warehouse, "cut")

    def disconnect_after_first_batch(self, text):
        if text.startswith("fetched") and text[8] != "0":
            kill_connections()

    monkeypatch.setattr(Progress, "set_status", disconnect_after_first_batch)
    with pytest.raises(EngineError, match=r"failed after [1-9][\d,]+ rows, so nothing was mined"):
        mine_rules(source, con, compute="local")


@pytest.mark.parametrize("mode", ["create", "replace", "append"])
@pytest.mark.parametrize("fixture_name", ["mariadb", "psycopg2"])
def test_save_is_atomic_on_disconnect_at_any_statement(request, monkeypatch, fixture_name, mode):
    warehouse = request.getfixturevalue(fixture_name)
    target_table, save_options, original_run = (
        warehouse.generate_table_name(),
        {} if mode == "create" else {mode: True},
        Engine.run_statement,
    )
    kill_connections, settings = (
        make_connection_killer(warehouse, "cut"),
        {"application_name": "cut"} if fixture_name == "psycopg2" else {},
    )
    if save_options:
        with mine_rules(BASKETS, warehouse.con, top=2) as previous_result:
            previous_result.save(target_table, **save_options)
    initial_tables = warehouse.list_tables()
    with mine_rules(BASKETS, warehouse.con, top=5) as result:
        source_engine = sqlmine.backends.get_source_engine(result._open_table.workspace.engine)
        for failure_index in itertools.count():
            write_counter = itertools.count()

            def run_with_disconnect(self, sql, action, failure_index=failure_index, write_counter=write_counter):
                is_write = self is source_engine and not sql.startswith(("SELECT", "(", "SHOW", "SAVE", "RELEASE"))
                if is_write and next(write_counter) == failure_index:
                    kill_connections()
                return original_run(self, sql, action)

            with monkeypatch.context() as patch, closing(warehouse.reconnect(**settings)) as con:
                patch.setattr(Engine, "run_statement", run_with_disconnect)
                patch.setattr(source_engine, "con", con)
                with suppress(EngineError):
                    result.save(target_table, **save_options)
            assert warehouse.list_tables() - {target_table} == initial_tables - {target_table}
            row_count = (
                len(warehouse.run_sql(f"SELECT * FROM {target_table}"))
                if target_table in warehouse.list_tables()
                else None
            )
            if row_count != (2 if save_options else None):
                break
            assert not save_options or len(fetch_rows(sqlmine.load(target_table, warehouse.con))) == 2
    assert failure_index > 3 and row_count == (7 if mode == "append" else 5)
    assert len(fetch_rows(sqlmine.load(target_table, warehouse.con))) == 5


def test_interrupt_during_fetch_leaves_connection_usable(warehouse, monkeypatch, small_batches):
    def raise_interrupt(self, text):
        raise KeyboardInterrupt

    table = warehouse.create_table(ROWS)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Progress, "set_status", raise_interrupt)
        mine_rules(table, warehouse.con)
    assert oracle.get_rule_counts(fetch_rows(mine_rules(table, warehouse.con))) == EXPECTED_RULES


def test_sqlite_replace_on_full_disk_keeps_previous_result(sqlite):
    assert_round_trip(sqlite.create_table(ROWS), sqlite.con, "rules")
    sqlite.run_sql("PRAGMA max_page_count = 1")  # Caps the file at its current size.
    with mine_rules([list("abcdefg")] * 2, sqlite.con) as larger_result, pytest.raises(EngineError, match="full"):
        larger_result.save("rules", replace=True)
    assert oracle.get_rule_counts(fetch_rows(sqlmine.load("rules", sqlite.con))) == EXPECTED_RULES


@pytest.mark.parametrize("fixture_name", ["sqlite", "mariadb"])
def test_replace_of_foreign_key_target_raises_input_error(request, fixture_name):
    warehouse = request.getfixturevalue(fixture_name)
    parent = warehouse.generate_table_name()
    warehouse.run_sql(f"CREATE TABLE {parent} (id INT PRIMARY KEY)")
    warehouse.run_sql(
        f"CREATE TABLE {parent}_child (id INT, FOREIGN KEY (id) REFERENCES {parent} (id) ON DELETE CASCADE)"
    )
    with mine_rules(BASKETS, warehouse.con) as result, pytest.raises(InputError, match="foreign key"):
        result.save(parent, replace=True)


# Public data


@pytest.mark.parametrize("warehouse_name", ["sqlite", "mariadb", "clickhouse", "standby"])
def test_local_compute_on_public_data_matches_reference_counts(request, public_data, warehouse_name):
    warehouse = request.getfixturevalue("psycopg2" if warehouse_name == "standby" else warehouse_name)
    baskets = [line.split(",") for line in (public_data / "groceries.csv").read_text().splitlines()]
    retail = pyarrow.parquet.read_table(public_data / "online_retail.parquet", columns=["InvoiceNo", "StockCode"])
    tables = (
        warehouse.create_table(oracle.flatten_baskets(baskets)),
        warehouse.create_table(retail.rename_columns(["tid", "item"])),
    )
    with ExitStack() as stack:
        con = warehouse.con
        if warehouse_name == "standby":
            con = stack.enter_context(warehouses.start_postgres_standby(request.getfixturevalue("postgres_url")))
        for table, min_support, expected in zip(
            tables, (0.001, 0.01), [(9835, 13492, 5829), (25900, 1087, 375)], strict=True
        ):
            with sqlmine.frequent_itemsets(table, con, min_support=min_support, compute="local") as itemsets:
                rules = stack.enter_context(itemsets.rules(0.5))
                assert (itemsets.n_transactions, len(itemsets), len(rules)) == expected
            if warehouse_name != "standby":
                rules.save(f"{table}_rules")
                assert fetch_rows(sqlmine.load(f"{table}_rules", con)) == rules.to_arrow().to_pylist()
