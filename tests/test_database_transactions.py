"""On every driver, sqlmine ends only a transaction that it began, and concurrent saves are atomic."""

import re
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, nullcontext
from types import SimpleNamespace

import oracle
import pytest
from conftest import ROOT
from warehouses import import_or_skip

import sqlmine
from sqlmine import InputError
from sqlmine.backends import factory
from sqlmine.backends.remote import dbapi
from sqlmine.backends.remote.sqlite import SQLite
from sqlmine.results import saving

pytest_plugins = ["warehouses"]
POSTGRES_DRIVERS = ["psycopg", "psycopg-local", "psycopg2", "pg8000", "pg8000.dbapi", "adbc", "opaque-pg8000"]
DRIVERS = [*POSTGRES_DRIVERS, "redshift", "generic", "sqlite3", "opaque-sqlite3", "pymysql", "opaque-pymysql"]
WITHOUT_SAVEPOINTS = ("redshift", "generic", "pymysql", "opaque-pymysql")


class OpaqueConnection:
    """Only the methods of PEP 249, as with ODBC."""

    def __init__(self, con):
        self.cursor, self.commit, self.rollback = con.cursor, con.commit, con.rollback


def execute_sql(con, sql):
    with closing(con.cursor()) as cursor:
        cursor.execute(sql)
        return [tuple(row) for row in cursor.fetchall()] if cursor.description else []


def connect_postgres(driver_name, url, host):
    if "pg8000" in driver_name:
        module = import_or_skip(driver_name.removeprefix("opaque-"))
        return module.connect("postgres", unix_sock=f"{host}/.s.PGSQL.5432")
    modules = {"adbc": "adbc_driver_postgresql.dbapi", "psycopg": "psycopg", "psycopg-local": "psycopg"}
    return import_or_skip(modules.get(driver_name, "psycopg2")).connect(url)


@pytest.fixture
def driver(request, monkeypatch):
    """`raw_connection` is the driver's own, `con` the argument for sqlmine, and `observer` a second connection."""
    name = request.param
    if name.endswith(("sqlite3", "pymysql")):
        observer = request.getfixturevalue("sqlite" if name.endswith("sqlite3") else "mariadb")
        raw_connection = observer.reconnect()
    else:
        observer = request.getfixturevalue("psycopg2")
        raw_connection = connect_postgres(name, request.getfixturevalue("postgres_url"), observer.con.info.host)
    table = observer.create_table([(1, "a"), (2, "a")])
    if name in ("redshift", "generic"):  # These adapters run on PostgreSQL here.
        monkeypatch.setitem(factory._ADAPTERS, "postgres", dbapi.Redshift if name == "redshift" else dbapi.DbApi)
    con = OpaqueConnection(raw_connection) if name.startswith("opaque") else raw_connection

    def mine_itemsets(**options):
        compute = None if name == "psycopg" else "local"
        return sqlmine.frequent_itemsets(table, con, min_count=1, compute=compute, **options)

    def is_in_transaction():
        if observer.dialect == "postgres":
            query = "SELECT count(*) FROM pg_stat_activity WHERE state LIKE 'idle in transaction%'"
            return observer.run_sql(query) != [(0,)]
        return (
            raw_connection.in_transaction
            if observer.dialect == "sqlite"
            else execute_sql(raw_connection, "SELECT @@in_transaction")[0][0]
        )

    with closing(raw_connection):
        yield SimpleNamespace(
            name=name,
            raw_connection=raw_connection,
            con=con,
            observer=observer,
            table=table,
            mine_itemsets=mine_itemsets,
            is_in_transaction=is_in_transaction,
        )
    if observer.dialect == "postgres":
        observer.run_sql("DROP TABLE IF EXISTS sqlmine_saved")


@pytest.mark.parametrize("driver", DRIVERS, indirect=True)
def test_connection_is_left_in_its_initial_transaction_state(driver):
    observer, target = driver.observer, driver.observer.generate_table_name()
    with pytest.raises(InputError):
        driver.mine_itemsets(where="missing_column = 1")
    assert not driver.is_in_transaction()
    with driver.mine_itemsets() as result:
        assert not driver.is_in_transaction()
        result.save(target)
    assert not driver.is_in_transaction() and observer.run_sql(f"SELECT count(*) FROM {target}") == [(1,)]

    for statement, basket_count in [("SELECT count(*) FROM {}", 2), ("INSERT INTO {} VALUES (3, 'a')", 3)]:
        if observer.dialect == "sqlite":
            execute_sql(driver.raw_connection, "BEGIN")
        execute_sql(driver.raw_connection, statement.format(driver.table))
        if driver.name not in ("redshift", "generic", "adbc"):  # These cannot roll back to a savepoint.
            with pytest.raises(InputError):
                driver.mine_itemsets(where="missing_column = 1")
        is_save_rejected = driver.name in WITHOUT_SAVEPOINTS
        with driver.mine_itemsets() as result:
            assert result.n_transactions == basket_count
            with pytest.raises(InputError, match="would commit") if is_save_rejected else nullcontext():
                result.save(f"{target}_uncommitted")
        assert driver.is_in_transaction()
        driver.raw_connection.rollback()
        assert observer.run_sql(f"SELECT count(*) FROM {driver.table}") == [(2,)]
        assert f"{target}_uncommitted" not in observer.list_tables()


@pytest.mark.parametrize("driver", POSTGRES_DRIVERS, indirect=True)
def test_set_local_role_applies_to_every_call(driver):
    table = driver.table
    driver.observer.run_sql(
        f"CREATE ROLE {table}; GRANT SELECT ON {table} TO {table}; ALTER TABLE {table} ENABLE ROW LEVEL SECURITY;"
        f" CREATE POLICY first_basket ON {table} USING (tid = 1)"
    )
    execute_sql(driver.raw_connection, f"SET LOCAL ROLE {table}")
    for _ in range(2):
        with driver.mine_itemsets() as result:
            assert result.n_transactions == 1


@pytest.mark.parametrize("fixture_name", ["mariadb", "psycopg2"])
def test_concurrent_appends_load_the_run_with_the_latest_time(request, monkeypatch, fixture_name):
    warehouse = request.getfixturevalue(fixture_name)
    history, original_store, futures = warehouse.generate_table_name(), saving._write_table, []

    def append_run(items):
        with closing(warehouse.reconnect()) as con, sqlmine.frequent_itemsets([items], con, min_count=1) as result:
            result.save(history, append=True)

    def store_after_second_append(*arguments):
        monkeypatch.setattr(saving, "_write_table", original_store)
        futures.append(pool.submit(append_run, ["second"]))
        wait(futures, timeout=0.5)
        original_store(*arguments)

    append_run(["initial"])
    monkeypatch.setattr(saving, "_write_table", store_after_second_append)
    with ThreadPoolExecutor(1) as pool:
        append_run(["first"])
    futures[0].result()
    with sqlmine.load(history, warehouse.con) as loaded:
        assert oracle.get_itemset_counts(loaded) == {("second",): 1}


def test_repeatable_read_reader_sees_the_run_before_a_replace(postgres, psycopg2):
    name = postgres.generate_table_name()
    with sqlmine.frequent_itemsets([["old"]], postgres.con, min_count=1) as result:
        result.save(name)
    execute_sql(psycopg2.con, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    with sqlmine.frequent_itemsets([["new"]], postgres.con, min_count=1) as result:
        result.save(name, replace=True)
    assert psycopg2.run_sql(f"SELECT itemset FROM {name}") == [(["old"],)]
    assert psycopg2.run_sql(f"SELECT itemset FROM {name}") == [(["new"],)]


def test_documented_view_is_empty_after_an_empty_run(sqlite):
    sqlite.run_sql(re.search(r'(CREATE VIEW latest_rules.*?)"""', (ROOT / "docs/warehouses.md").read_text(), re.S)[1])
    for min_count, row_count in [(1, 2), (9, 0), (1, 2)]:
        with sqlmine.association_rules([["a", "b"]], sqlite.con, min_count=min_count, labels=True) as rules:
            rules.save("rule_history", append=True)
        assert len(sqlite.run_sql("SELECT * FROM latest_rules")) == row_count


def test_sqlite_save_waits_for_another_writer(sqlite, tmp_path):
    other_connection = sqlite3.connect(tmp_path / "shop.sqlite", check_same_thread=False)
    with closing(other_connection), sqlmine.frequent_itemsets([["a"]], sqlite.con, min_count=1) as result:
        for _ in range(2):
            other_connection.execute("BEGIN IMMEDIATE")
            timer = threading.Timer(0.2, other_connection.commit)
            timer.start()
            try:
                result.save("history", append=True)
            finally:
                timer.join()
    assert sqlite.run_sql("SELECT count(*) FROM history") == [(2,)]


def test_result_is_usable_after_an_interrupted_save(warehouse, monkeypatch):
    def raise_interrupt(*_):
        raise KeyboardInterrupt

    name = warehouse.generate_table_name()
    with sqlmine.frequent_itemsets([["a", "b"]], warehouse.con, min_count=1) as result:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt) as interrupt:
            patch.setattr(dbapi.DbApi, "_insert_batches", raise_interrupt)
            patch.setattr(SQLite, "_insert_batches", raise_interrupt)
            result.save(name)
        assert interrupt.traceback  # A REPL keeps the traceback too, and with it the stream.
        assert result.to_arrow().num_rows == 3 and name not in warehouse.list_tables()
        result.save(name)


@pytest.mark.parametrize("fixture_name", ["mariadb", "psycopg2"])
def test_threads_sharing_a_connection_append_every_run(request, fixture_name):
    warehouse = request.getfixturevalue(fixture_name)
    table = warehouse.create_table([(1, "a"), (2, "a")])

    def mine_and_save(_):
        with sqlmine.frequent_itemsets(table, warehouse.con, min_count=1) as result:
            result.save(f"{table}_history", append=True)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(mine_and_save, range(4)))
    assert warehouse.run_sql(f"SELECT count FROM {table}_history") == [(2,)] * 4
