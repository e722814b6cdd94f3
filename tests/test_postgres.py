"""PostgreSQL-specific behaviour."""

import logging
import math
import traceback

import psycopg
import pyarrow as pa
import pytest
from oracle import flatten_baskets, get_itemset_counts
from psycopg.pq import TransactionStatus
from psycopg.rows import dict_row

import sqlmine

BASKETS = [["a", "b"], ["a", "b"], ["a"]]
EXPECTED = {("a",): 3, ("b",): 2, ("a", "b"): 2}


def test_select_and_temp_privileges_suffice_and_errors_name_missing_privilege(postgres, postgres_url):
    source = postgres.create_table(flatten_baskets(BASKETS))
    postgres.run_sql(f"CREATE ROLE reader LOGIN; GRANT SELECT ON {source} TO reader")
    url = postgres_url.replace("postgres@", "reader:s3cret@")
    with sqlmine.frequent_itemsets(source, url, min_count=2) as result:
        assert get_itemset_counts(result) == EXPECTED
        with pytest.raises(sqlmine.InputError, match="permission denied"):
            result.save("not_allowed")
    assert result.con.closed
    postgres.run_sql("REVOKE TEMP ON DATABASE postgres FROM PUBLIC")
    with pytest.raises(sqlmine.EngineError, match="TEMP privilege"):
        sqlmine.frequent_itemsets(source, url)
    postgres.run_sql("GRANT TEMP ON DATABASE postgres TO PUBLIC")


def test_read_only_session_raises_engine_error_suggesting_local_compute(postgres):
    source = postgres.create_table(flatten_baskets(BASKETS))
    postgres.run_sql("SET default_transaction_read_only = on")
    with pytest.raises(sqlmine.EngineError, match=r'standby.*compute="local"'):
        postgres.mine_itemsets(source)


def test_mining_scans_source_once_and_analyzes_temp_tables(postgres):
    source = postgres.create_table(flatten_baskets(BASKETS))
    with sqlmine.association_rules(source, postgres.con, min_count=1) as result:
        statements = result.statements
    assert sum(f'"{source}"' in sql and "LIMIT 0" not in sql for sql in statements) == 1
    create_indexes = [index for index, sql in enumerate(statements) if sql.startswith("CREATE")]
    assert all(statements[index + 1].startswith("ANALYZE") for index in create_indexes)


def test_mining_preserves_callers_transaction_and_settings(postgres, postgres_url):
    source = postgres.create_table(flatten_baskets(BASKETS))
    with psycopg.connect(postgres_url, row_factory=dict_row) as con:
        assert get_itemset_counts(sqlmine.frequent_itemsets(source, con, min_count=2)) == EXPECTED
        assert con.info.transaction_status == TransactionStatus.IDLE
        con.execute("SET LOCAL work_mem = '5MB'; SET LOCAL standard_conforming_strings = off")
        con.execute(f"DELETE FROM {source} WHERE item = 'b'")
        assert get_itemset_counts(sqlmine.frequent_itemsets(source, con, min_count=2, excludes="x\\")) == {("a",): 3}
        assert con.info.transaction_status == TransactionStatus.INTRANS
        assert con.execute("SHOW work_mem").fetchone() == {"work_mem": "5MB"}
        con.rollback()
    assert len(postgres.run_sql(f"SELECT * FROM {source}")) == 5


def test_lost_connection_raises_engine_error(postgres):
    with pytest.raises(sqlmine.EngineError, match="connection"):
        postgres.mine_itemsets(
            "SELECT 1 AS tid, pg_terminate_backend(pg_backend_pid()) AS item FROM generate_series(1, 9)"
        )


def test_exceeded_temp_file_limit_raises_engine_error_and_drops_temp_tables(postgres):
    postgres.run_sql("SET temp_file_limit = '1kB'")
    with pytest.raises(sqlmine.EngineError, match="temp_file_limit"):
        postgres.mine_itemsets("SELECT n AS tid, 1 AS item FROM generate_series(1, 1000000) AS n", memory_limit="1MB")
    assert postgres.list_temp_tables() == []


@pytest.mark.parametrize("password", ["s3cret", "s3cret%zz", "s3cret%20x"])
def test_connection_error_omits_password_from_traceback_and_log(postgres_url, password, caplog):
    url = postgres_url.replace("postgres@/postgres", f"postgres:{password}@/missing")
    with (
        caplog.at_level(logging.DEBUG, "sqlmine"),
        pytest.raises(sqlmine.InputError, match="Cannot connect") as exception_info,
    ):
        sqlmine.frequent_itemsets("t", url)
    assert "s3cret" not in "".join(traceback.format_exception(exception_info.value)) + caplog.text


def test_enum_domain_and_padded_char_columns_are_mined(postgres):
    postgres.run_sql(
        "CREATE TYPE size AS ENUM ('small', 'large'); CREATE DOMAIN code AS varchar(9);"
        " CREATE TABLE typed (tid code, item size, fixed char(4));"
        " INSERT INTO typed VALUES ('x', 'large', 'ab'), ('x', 'small', 'c')"
    )
    assert postgres.mine_itemsets("typed", top=1, contains="large")[0]["itemset"] == ["small", "large"]
    assert postgres.mine_itemsets("typed", item="fixed", top=1, contains="ab")[0]["itemset"] == ["ab", "c"]


def test_runs_in_open_transaction_hold_bounded_lock_count(postgres, postgres_url):
    source = postgres.create_table(flatten_baskets(BASKETS))
    with psycopg.connect(postgres_url) as con:

        def mine_and_count_locks():
            with sqlmine.frequent_itemsets(source, con, min_count=2) as result, result.rules() as rules:
                assert (get_itemset_counts(result), len(rules.to_arrow())) == (EXPECTED, 2)
                result.save(f"{source}_saved", replace=True)
            return con.execute("SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid()").fetchone()[0]

        con.execute(f"INSERT INTO {source} VALUES (9, 'c')")
        lock_counts = [mine_and_count_locks() for _ in range(3)]
        assert lock_counts[2] - lock_counts[1] <= 30, "about eight for each of two results and a save"
        con.execute("SELECT pg_advisory_xact_lock(n) FROM generate_series(1, 3300) AS n")
        with pytest.raises(sqlmine.EngineError, match="Commit or roll back"):
            mine_and_count_locks()
        con.commit()
    assert (len(postgres.run_sql(f"TABLE {source}")), len(postgres.run_sql(f"TABLE {source}_saved"))) == (6, 3)


def test_column_grant_suffices_for_mining(postgres):
    source = postgres.create_table([(*row, "private") for row in flatten_baskets(BASKETS)], ["tid", "item", "card"])
    postgres.run_sql(f"CREATE ROLE {source}; GRANT SELECT (tid, item) ON {source} TO {source}; SET ROLE {source}")
    assert get_itemset_counts(postgres.mine_itemsets(source, min_count=2, where=f"{source}.tid >= 0")) == EXPECTED
    with pytest.raises(sqlmine.InputError, match="card"):
        postgres.mine_itemsets(source, where="card > ''")


@pytest.mark.parametrize("compute", ["database", "local"])
def test_binary_items_round_trip_through_copy(postgres, compute):
    item, name = b"\xff\\\x00", postgres.generate_table_name()
    source = pa.table({"tid": [1], "item": [item]})
    with sqlmine.frequent_itemsets(source, postgres.con, min_count=1, compute=compute) as result:
        result.save(name)
    assert postgres.run_sql(f"SELECT itemset FROM {name}") == [([item],)]


def test_sql_ascii_database_round_trips_non_ascii_items(postgres, postgres_url):
    postgres.run_sql("CREATE DATABASE legacy ENCODING 'SQL_ASCII' TEMPLATE template0")
    with psycopg.connect(postgres_url, dbname="legacy") as con:
        con.execute("CREATE TABLE t AS SELECT 1 AS tid, unnest(ARRAY['é', 'a']) AS item".encode())
        with sqlmine.frequent_itemsets("t", con, top=1, contains="é") as result:
            result.save("saved")
        assert get_itemset_counts(sqlmine.load("saved", con)) == {("a", "é"): 1}
        assert con.info.encoding == "ascii"


def test_non_finite_numerics_are_valid_groups_and_items_but_invalid_values(postgres):
    postgres.run_sql(
        "CREATE TABLE non_finite (tid int, item text, price numeric);"
        " INSERT INTO non_finite VALUES (1, 'a', 'NaN'), (2, 'b', 'Infinity'), (3, 'c', 1.5)"
    )
    prices = {row["itemset"][0]: row["price"] for row in postgres.mine_itemsets("non_finite", min_count=1, per="price")}
    assert math.isnan(prices.pop("a")) and prices == {"b": math.inf, "c": 1.5}
    with pytest.raises(sqlmine.InputError, match="value"):
        postgres.mine_itemsets("non_finite", min_count=1, value="price")
    rows = postgres.mine_itemsets("non_finite", item="price", min_count=1)
    assert [row["itemset"] for row in rows[:2]] == [[1.5], [math.inf]]
