"""Fault injection: errors and interrupts lose no data, change no setting and leak no temp table."""

import logging
import os
import signal
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import duckdb
import oracle
import pytest
from oracle import flatten_baskets, generate_random_baskets, get_itemset_counts

import sqlmine
from sqlmine.backends import Engine

BASKETS = [["a", "b", "c"]] * 3 + [["a", "b"], ["c"]]
FAILING_QUERIES = {
    "duckdb": "SELECT error('boom')",
    "postgres": "SELECT 1 / 0",
    "spark": "SELECT raise_error('boom')",
}
SLOW_QUERIES = {
    "duckdb": "SELECT n AS tid, 1 AS item FROM range(1000000000000) r(n) WHERE hash(n) = 1",
    "postgres": "SELECT 1 AS tid, 1 AS item FROM pg_sleep(600)",
}


@contextmanager
def inject_fault(monkeypatch, db, failure_index, interrupt=False):
    """Replace the statement at `failure_index` with a failing query, and yield the list of statements.

    With `interrupt`, execute that statement and then raise KeyboardInterrupt.
    """
    original_run, statements = Engine.run_statement, []

    def run_with_fault(self, sql, action):
        statements.append(sql)
        if len(statements) - 1 != failure_index:
            return original_run(self, sql, action)
        if not interrupt:
            return original_run(self, FAILING_QUERIES[db.name], self._fetch_rows)
        original_run(self, sql, action)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Engine, "run_statement", run_with_fault)
        yield statements


@pytest.mark.parametrize("interrupt", [False, True], ids=["error", "ctrl-c"])
def test_failure_at_any_statement_restores_temp_tables_and_settings(db, monkeypatch, interrupt):
    source = db.create_table(flatten_baskets(BASKETS))
    options = {"min_count": 2, "switch_pass": 3, "max_consequent": 1}
    with inject_fault(monkeypatch, db, None) as statements:
        result = sqlmine.association_rules(source, db.con, **options)
    result.close()
    settings, tables = db.get_settings(), db.list_temp_tables()
    step = 23 if db.name == "spark" else 1
    for failure_index in range(interrupt * step // 2, len(statements), step):
        with (
            inject_fault(monkeypatch, db, failure_index, interrupt),
            pytest.raises(KeyboardInterrupt if interrupt else sqlmine.SqlmineError),
        ):
            sqlmine.association_rules(source, db.con, **options)
        assert (db.list_temp_tables(), db.get_settings()) == (tables, settings), statements[failure_index]
    assert len(db.run_sql(f"SELECT * FROM {source}")) == 12


def schedule_sigint(request):
    # A background process inherits SIG_IGN for SIGINT, so install the default handler.
    request.addfinalizer(
        partial(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
    )
    threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()


def test_sigint_during_passes_stops_mining_and_restores_connection(request, duck, caplog):
    duck.run_sql("CREATE TABLE long_baskets AS SELECT n // 3000 AS tid, n % 3000 AS item FROM range(3000000) AS r(n)")
    settings = duck.get_settings()
    schedule_sigint(request)
    with caplog.at_level("DEBUG", "sqlmine.sql"), pytest.raises(KeyboardInterrupt):
        duck.mine_itemsets("long_baskets", min_count=1, max_length=2, switch_pass=3)
    assert "_groups" in caplog.text and "_frequent_2" not in caplog.text
    assert (duck.list_temp_tables(), duck.get_settings()) == ([], settings)


@pytest.mark.parametrize("fixture_name", ["duck", "postgres"])
def test_sigint_cancels_running_statement(request, fixture_name):
    db = request.getfixturevalue(fixture_name)
    settings = db.get_settings()
    schedule_sigint(request)
    with pytest.raises(KeyboardInterrupt):
        db.mine_itemsets(SLOW_QUERIES[db.name], min_count=1)
    assert (db.list_temp_tables(), db.get_settings()) == ([], settings)


INVALID_ARGUMENTS = [
    {"source": "no_such_table"},
    {"item": "no_such_column"},
    {"where": "no_such_column > 1"},
    {"where": "CAST(item AS INT) > 1"},
    {"where": "CAST(item AS INT) > 1", "source": "uncommitted"},
    {"value": "CAST(item AS INT)", "source": "uncommitted"},
    {"value": "item"},
    {"item": "tid", "tid": "item", "contains": ["99999999999999999999999"]},
    {"source": "SELECT * FROM no_such_table"},
    {"source": "SELECT tid, CAST(item AS INT) AS item FROM {table}"},
    {"source": "{directory}/ragged.csv"},
    {"source": "{directory}/broken.parquet"},
    {"taxonomy": "{directory}/ragged.csv"},
    {"max_rows": 2},
    {"n_transactions": 1},
]


@pytest.mark.parametrize("fixture_name", ["duck", "postgres"])
@pytest.mark.parametrize("arguments", INVALID_ARGUMENTS, ids=str)
def test_invalid_arguments_preserve_open_transaction(request, fixture_name, arguments, tmp_path):
    db = request.getfixturevalue(fixture_name)
    table = db.create_table(flatten_baskets(BASKETS))
    (tmp_path / "ragged.csv").write_text("tid,item\n" + "1,a\n" * 999 + "1,a,b\n")
    (tmp_path / "broken.parquet").write_text("not parquet at all")
    options = {
        key: value.format(table=table, directory=tmp_path) if isinstance(value, str) else value
        for key, value in arguments.items()
    }
    db.run_sql(f"BEGIN; CREATE TABLE uncommitted AS SELECT * FROM {table}")
    with pytest.raises((sqlmine.InputError, sqlmine.LimitError)):
        db.mine_itemsets(**{"source": table, "min_count": 1} | options)
    assert db.run_sql("SELECT count(*) FROM uncommitted") == [(12,)]
    with sqlmine.frequent_itemsets("uncommitted", db.con, min_count=3) as result:
        for name in ("no_such_schema.x", table):
            with pytest.raises(sqlmine.InputError):
                result.save(name)
        assert get_itemset_counts(result) == oracle.count_frequent_itemsets(BASKETS, 3)
    db.run_sql("ROLLBACK")
    assert db.list_temp_tables() == []


def test_engine_failure_reports_aborted_transaction(duck, monkeypatch):
    source, settings = duck.create_table(flatten_baskets(BASKETS)), duck.get_settings()
    with inject_fault(monkeypatch, duck, None) as statements:
        duck.mine_itemsets(source, min_count=1)
    duck.run_sql("BEGIN")
    with (
        inject_fault(monkeypatch, duck, len(statements) // 2),
        pytest.raises(sqlmine.SqlmineError, match="aborted your open"),
    ):
        duck.mine_itemsets(source, min_count=1)
    with pytest.raises(duckdb.Error, match="aborted"):
        duck.run_sql("SELECT 1")
    duck.run_sql("ROLLBACK")
    assert (duck.list_temp_tables(), duck.get_settings()) == ([], settings)


def test_full_temp_directory_raises_engine_error(duck, tmp_path):
    duck.run_sql(f"SET temp_directory = '{tmp_path}'; SET memory_limit = '30MB'; SET max_temp_directory_size = '1MB'")
    with pytest.raises(sqlmine.EngineError, match="out of memory or temp space"):
        duck.mine_itemsets("SELECT hash(n) AS tid, hash(-n) AS item FROM range(20000000) r(n)", min_count=2)
    assert duck.list_temp_tables() == []


def test_result_on_closed_connection_raises_engine_error(duck):
    result = sqlmine.frequent_itemsets(BASKETS, duck.con, min_count=1)
    duck.con.close()
    with pytest.raises(sqlmine.EngineError, match="closed"):
        result.to_arrow()
    result.close()


def test_concurrent_runs_on_one_connection_match_oracle(db):
    basket_lists = [generate_random_baskets(seed, items=4) for seed in range(2 if db.name == "spark" else 6)]
    sources, settings = [db.create_table(flatten_baskets(baskets)) for baskets in basket_lists], db.get_settings()
    with ThreadPoolExecutor(len(sources)) as pool:
        actual = list(pool.map(lambda source: get_itemset_counts(db.mine_itemsets(source, min_count=2)), sources))
    assert actual == [oracle.count_frequent_itemsets(baskets, 2) for baskets in basket_lists]
    assert db.get_settings() == settings


@pytest.fixture
def database_file(tmp_path):
    with duckdb.connect(tmp_path / "shop.duckdb") as con:
        con.execute("CREATE TABLE t AS SELECT n // 3 AS tid, n % 3 AS item FROM range(30) r(n)")
    return tmp_path / "shop.duckdb"


@contextmanager
def open_in_subprocess(path, read_only):
    script = f"import duckdb, sys; c = duckdb.connect({str(path)!r}, read_only={read_only}); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield
        process.communicate(b"\n")


def test_database_open_in_another_process_is_read_only_or_raises_input_error(database_file):
    original_bytes = database_file.read_bytes()
    with (
        open_in_subprocess(database_file, True),
        sqlmine.frequent_itemsets("t", database_file, min_count=1) as result,
    ):
        assert len(result) == 7
        with pytest.raises(sqlmine.InputError, match="read-only"):
            result.save("x")
    assert database_file.read_bytes() == original_bytes
    with (
        open_in_subprocess(database_file, False),
        pytest.raises(sqlmine.InputError, match="another process"),
    ):
        sqlmine.frequent_itemsets("t", database_file)


def test_mining_by_path_preserves_settings_of_open_connection(database_file):
    with duckdb.connect(database_file) as con:
        original_settings = con.sql("FROM duckdb_settings()").fetchall()
        sqlmine.frequent_itemsets("t", database_file, memory_limit="200MB").close()
        assert con.sql("FROM duckdb_settings()").fetchall() == original_settings


def test_spill_directory_is_private_and_removed_on_close(tmp_path, monkeypatch, caplog):
    for name in ("work", "temp"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))
    directory_modes = set()

    def record_directory_modes(record):
        directory_modes.update(file.parent.stat().st_mode & 0o777 for file in Path(tmp_path, "temp").glob("*/*"))

    monkeypatch.setattr(logging.getLogger("sqlmine.sql"), "filters", [record_directory_modes])
    source = "SELECT hash(n // 4) AS tid, n % 4 AS item FROM range(12000000) r(n)"
    with (
        caplog.at_level(logging.DEBUG),
        sqlmine.frequent_itemsets(source, min_support=1, memory_limit="150MB") as result,
    ):
        assert len(result) == 15
    assert directory_modes == {0o700}
    assert list(tmp_path.glob("*/*")) == []


SIGKILL_SCRIPT = """
import logging, os, signal, sys, sqlmine
result = sqlmine.frequent_itemsets("t", sys.argv[1], min_count=1)
def kill_process(record):
    if record.args[1].startswith(("COPY", "CREATE OR REPLACE")):
        os.kill(os.getpid(), signal.SIGKILL)
logging.getLogger("sqlmine.sql").addFilter(kill_process)
logging.getLogger("sqlmine.sql").setLevel(logging.DEBUG)
result.save("old", replace=True) if sys.argv[2] == "save" else result.write(sys.argv[2])
"""


def test_sigkill_during_save_or_write_preserves_previous_output(database_file, tmp_path):
    with sqlmine.frequent_itemsets("t", database_file, min_count=1, max_length=1) as old_result:
        old_result.save("old")
        old_result.write(tmp_path / "old.csv")
    original_text = (tmp_path / "old.csv").read_text()
    for target in ("save", tmp_path / "old.csv"):
        assert (
            subprocess.run([sys.executable, "-c", SIGKILL_SCRIPT, database_file, target], check=False).returncode == -9
        )
    with sqlmine.load("old", database_file) as loaded:
        assert len(loaded) == 3
    assert (tmp_path / "old.csv").read_text() == original_text


@pytest.mark.parametrize("fixture_name", ["duck", "postgres"])
def test_interrupt_after_commit_leaks_no_temp_table(request, fixture_name, monkeypatch):
    db = request.getfixturevalue(fixture_name)
    source, original_session, entered_engines = db.create_table(flatten_baskets(BASKETS)), Engine.open_session, []

    @contextmanager
    def interrupt_after_session(self):
        entered_engines.append(self)
        is_first = len(entered_engines) == 1
        with original_session(self):
            yield
        if is_first:
            raise KeyboardInterrupt

    monkeypatch.setattr(Engine, "open_session", interrupt_after_session)
    with pytest.raises(KeyboardInterrupt):
        sqlmine.frequent_itemsets(source, db.con, min_count=1)
    assert db.list_temp_tables() == []


@pytest.mark.parametrize(
    "setting", ["memory_limit = '-1'", "enable_progress_bar = true; SET lock_configuration = true"]
)
def test_mining_succeeds_with_unlimited_memory_or_locked_configuration(duck, setting, tmp_path):
    duck.run_sql(f"SET {setting}; BEGIN")
    with sqlmine.frequent_itemsets(BASKETS, duck.con, min_count=1) as result:
        assert get_itemset_counts(result) == oracle.count_frequent_itemsets(BASKETS, 1)
        result.save("saved")
        result.write(tmp_path / "written.csv")
    assert len(duck.run_sql("FROM saved")) == len(duck.run_sql(f"FROM '{tmp_path}/written.csv'")) == 7


def test_corrupt_database_raises_input_error(database_file):
    original_bytes = database_file.read_bytes()
    database_file.write_bytes(original_bytes[:13000].ljust(len(original_bytes), b"x"))
    with pytest.raises(sqlmine.InputError, match="Corrupt"):
        sqlmine.frequent_itemsets("t", database_file)


@pytest.mark.parametrize(
    "con",
    [
        "md:shop?motherduck_token=s3cret",
        "md:shop?saas_mode=true&token=s3cret/more",
        "host=db password='a s3cret'",
        "Server=db;PWD={s3cret}",
    ],
)
def test_connection_error_omits_credentials(con):
    with pytest.raises(sqlmine.InputError) as exception_info:
        sqlmine.frequent_itemsets("t", con)
    assert "s3cret" not in str(exception_info.value)
