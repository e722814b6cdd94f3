"""Identifier rules, and dialect differences of warehouses that have no test server."""

import sqlite3
from contextlib import closing

import numpy as np
import oracle
import pyarrow as pa
import pytest
import sqlglot
import warehouses
from sqlglot import exp
from warehouses import import_or_skip

import sqlmine
from sqlmine.backends import factory
from sqlmine.backends.remote import arrow
from sqlmine.backends.remote.sql_server import SqlServer

pytest_plugins = ["warehouses"]


@pytest.mark.parametrize("fixture_name", ["duck", "sqlite", "postgres"])
def test_table_names_are_case_insensitive_only_in_ascii_letters(request, fixture_name):
    db = request.getfixturevalue(fixture_name)
    db.create_table([(1, "kept")], name="Ärger")
    with sqlmine.frequent_itemsets([["a"]], db.con, min_count=1) as result:
        result.save("ärger", replace=True)
        result.save("MixedCase")
        with pytest.raises(sqlmine.InputError, match="exists"):
            result.save("MIXEDCASE")
    assert db.run_sql('SELECT * FROM "Ärger"') == [(1, "kept")] and db.run_sql("SELECT count FROM MixedCase") == [(1,)]
    with sqlmine.load("äRGER", db.con) as loaded:
        assert oracle.get_itemset_counts(loaded) == {("a",): 1}


def test_mixed_case_save_loads_with_lower_case_table_names():
    if not warehouses.find_mariadb_executable():
        warehouses.skip_missing_dependency("MariaDB")
    with (
        warehouses.start_mariadb_server("--lower-case-table-names=1") as socket,
        import_or_skip("pymysql").connect(unix_socket=socket, user="root", database="shop") as con,
    ):
        for name, item in [("MyRules", "a"), ("MYRULES", "b")]:
            with sqlmine.frequent_itemsets([[item]], con, min_count=1) as result:
                result.save(name, append=True)
            with sqlmine.load("MyRules", con) as loaded:
                assert oracle.get_itemset_counts(loaded) == {(item,): 1}


def test_select_source_is_not_split_into_identifiers(psycopg2, monkeypatch, caplog):
    table = psycopg2.create_table([(1, "a")])
    monkeypatch.delitem(factory._ADAPTERS, "postgres")  # The generic catalog, as for Redshift and BigQuery.
    caplog.set_level("DEBUG", "sqlmine.sql")
    with sqlmine.frequent_itemsets(f"SELECT t.* FROM public.{table} t", psycopg2.con, min_count=1) as result:
        assert oracle.get_itemset_counts(result) == {("a",): 1} and '"SELECT t"' not in caplog.text


def test_integer_batches_of_different_widths_stay_integers():
    batches = [pa.table({"item": pa.array([1], pa.int8())}), pa.table({"item": pa.array([300], pa.int16())})]
    assert arrow.concatenate_tables(batches).equals(pa.table({"item": [1, 300]}))


def test_row_conversion_turns_numpy_arrays_into_lists():
    (table,) = arrow.convert_from_rows(
        [(np.array(["a", "b"], object),), (None,), (np.array(["c"], object),)], ["items"]
    )
    assert table["items"].to_pylist() == [["a", "b"], [], ["c"]]


def test_athena_save_raises_input_error_naming_athena(tmp_path):
    class Connection(sqlite3.Connection):
        __module__ = "pyathena"

    with closing(Connection(tmp_path / "empty")) as con, pytest.MonkeyPatch.context() as patch:
        patch.delitem(factory._DRIVER_DIALECTS, "sqlite3")
        with (
            sqlmine.frequent_itemsets([["a"]], con, min_count=1) as result,
            pytest.raises(sqlmine.InputError, match="Athena"),
        ):
            result.save("itemsets")


def test_tsql_has_no_cte_in_a_subquery(sqlite):
    statements = []
    sqlite.con.set_trace_callback(statements.append)
    engine = SqlServer(sqlite.con, "tsql")
    source = engine.quote.parse_query("WITH lines AS (SELECT 1 AS tid) SELECT tid FROM lines")
    with engine.open_session():
        assert engine.fetch_all(engine.render_sql("SELECT * FROM $source AS s", source=source)) == [(1,)]
    assert sqlglot.parse_one(statements[-1], read="tsql").find(exp.With).parent.parent is None


def test_databricks_adapter_round_trips_without_information_schema_on_spark(spark):
    class Cursor:
        def execute(self, sql):
            self.frame = spark.con.sql(sql)
            self.description = [(name, *[None] * 6) for name in self.frame.columns]
            self.rows = self.frame.toArrow() if self.description else None

        def fetchall(self):
            return arrow.convert_to_rows(self.rows)

        def fetchmany_arrow(self, size):
            batch, self.rows = self.rows.slice(0, size), self.rows.slice(size)
            return batch

        def close(self):
            pass

    con = type("Connection", (), {"__module__": "databricks.sql", "cursor": Cursor})()
    table = spark.create_table([(1, ["a", "b"])])
    spark.run_sql(f"CREATE VIEW {table}_view AS SELECT * FROM {table}")
    with sqlmine.frequent_itemsets(f"{table}_view", con, min_count=1) as result:
        assert oracle.get_itemset_counts(result) == {("a",): 1, ("b",): 1, ("a", "b"): 1}
        with pytest.raises(sqlmine.InputError, match="is the source"):
            result.save(table.upper(), replace=True)
        for _ in range(2):
            result.save(f"{table}_history", append=True)
        with sqlmine.load(f"{table}_history", con) as loaded:
            assert loaded.to_arrow().equals(result.to_arrow())
    spark.run_sql("DROP TABLE sqlmine_saved")


def test_local_result_is_saved_to_spark_without_a_checkpoint(spark, monkeypatch):
    monkeypatch.setattr(type(spark.con.range(1)), "localCheckpoint", None)
    with sqlmine.frequent_itemsets([["a"]], spark.con, compute="local", min_count=1) as result:
        result.save(name := spark.generate_table_name())
    assert spark.run_sql(f"SELECT itemset FROM {name}") == [(["a"],)]
