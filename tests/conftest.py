"""Shared fixtures. `db` parametrizes a test over DuckDB, PostgreSQL and Spark."""

import importlib.util
import itertools
import os
import re
import shutil
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest
import servers

import sqlmine
from sqlmine.compiled import registry

ROOT = Path(__file__).parent.parent
PUBLIC_DATA = Path(os.environ.get("SQLMINE_DATA", ROOT.parent / "shared" / "data"))
_table_counter = itertools.count()


def skip_missing_dependency(dependency):
    if os.environ.get("SQLMINE_REQUIRE_ALL"):
        pytest.fail(f"{dependency} is not installed")
    pytest.skip(f"{dependency} is not installed")


def get_saved_summary(result):
    """The summary without item names, which the table comment omits."""
    return re.sub(r"\nCommonest items: .*", "", result.summary)


class Database:
    def __init__(self, name, con):
        self.name, self.con = name, con

    def get_seeds(self, seed_count):
        """Seeds for a property test: `seed_count` on DuckDB, fewer on engines with higher statement latency."""
        return range(
            {"duckdb": seed_count, "postgres": max(2, seed_count // 4), "spark": max(1, seed_count // 60)}[self.name]
        )

    def run_sql(self, statement):
        if self.name == "spark":
            return [tuple(row) for row in self.con.sql(statement).collect()]
        cursor = self.con.execute(statement)
        return cursor.fetchall() if cursor.description else []

    def quote_name(self, name):
        return sqlmine.backends.connect(self.con).quote.quote_name(name)

    def generate_table_name(self):
        return f"lines_{next(_table_counter)}"

    def create_table(self, rows, columns=("tid", "item"), name=None):
        """Create a permanent table from `rows` (tuples or an Arrow table) and return its name."""
        name = name or self.generate_table_name()
        data = rows if isinstance(rows, pa.Table) else pa.table(list(zip(*rows, strict=True)), names=list(columns))
        engine = sqlmine.backends.connect(self.con)
        engine.upload_rows("staged_view", data)
        self.run_sql(f"CREATE TABLE {self.quote_name(name)} AS SELECT * FROM staged_view")
        engine.drop_temp_objects(["staged_view"])
        return name

    def list_temp_tables(self):
        if self.name == "spark":
            return [table for _, table, is_temporary in self.run_sql("SHOW VIEWS") if is_temporary]
        query = {
            "duckdb": "SELECT table_name FROM information_schema.tables WHERE table_catalog = 'temp'",
            "postgres": "SELECT relname FROM pg_class WHERE relnamespace = pg_my_temp_schema()",
        }
        return [name for (name,) in self.run_sql(query[self.name])]

    def get_settings(self):
        query = {
            "duckdb": "SELECT name, value FROM duckdb_settings()",
            "postgres": "SELECT name, setting FROM pg_settings",
            "spark": "SET",
        }
        return dict(self.run_sql(query[self.name]))

    def mine_itemsets(self, source, **options):
        """Mine `source`, close the result and return its rows as dicts."""
        with sqlmine.frequent_itemsets(source, self.con, **options) as result:
            return result.to_arrow().to_pylist()

    def mine_rules(self, source, **options):
        with sqlmine.association_rules(source, self.con, **options) as result:
            return result.to_arrow().to_pylist()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Put all Spark tests in one xdist group, so that they share a JVM, and schedule them first as the slowest."""

    def uses_spark(item):
        return "spark_session" in item.fixturenames or "spark" in item.name

    for item in filter(uses_spark, items):
        item.add_marker(pytest.mark.xdist_group("spark"))
        item.extra_keyword_matches.add("spark")
    items.sort(key=lambda item: not uses_spark(item))


@pytest.fixture(scope="session")
def postgres_url():
    if not servers.find_postgres_bin_directory():
        skip_missing_dependency("PostgreSQL")
    with servers.start_postgres_server() as url:
        yield url


@pytest.fixture(scope="session")
def spark_session():
    if not (importlib.util.find_spec("pyspark") and shutil.which("java")):
        skip_missing_dependency("Spark (the extra `spark`, and Java)")
    with servers.start_spark_session() as session:
        yield session


@pytest.fixture
def duck():
    with duckdb.connect() as con:
        yield Database("duckdb", con)


@pytest.fixture
def compiled(duck, monkeypatch):
    """DuckDB, where the planner chooses the compiled functions for data of any size."""
    monkeypatch.setattr(registry, "_REGISTRATION_COST", -1e30)
    return duck


@pytest.fixture
def postgres(postgres_url):
    import psycopg

    with psycopg.connect(postgres_url, autocommit=True) as con:
        yield Database("postgres", con)


@pytest.fixture
def spark(spark_session):
    return Database("spark", spark_session)


@pytest.fixture(params=["duck", "compiled", "postgres", "spark"])
def db(request):
    """Each engine. Teardown asserts that no temp table leaked."""
    database = request.getfixturevalue(request.param)
    initial_tables = database.list_temp_tables()
    yield database
    assert database.list_temp_tables() == initial_tables


@pytest.fixture
def public_data():
    if not PUBLIC_DATA.is_dir():
        pytest.skip("public data sets not found; set SQLMINE_DATA to their directory")
    return PUBLIC_DATA


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not shutil.which("chromium"):
        skip_missing_dependency("Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def open_report(browser, tmp_path):
    """Yield a function that opens a result's report. Fail on any script error or network request."""
    errors = []
    with browser.new_page() as page:
        page.on("pageerror", errors.append)
        page.on(
            "request", lambda request: request.url.startswith(("file:", "data:", "blob:")) or errors.append(request.url)
        )

        def load_report(result, width=1280, **options):
            result.report(tmp_path / "report.html", **options)
            page.set_viewport_size({"width": width, "height": 800})
            page.goto("about:blank")
            page.goto((tmp_path / "report.html").as_uri())
            page.wait_for_selector("#status:not(:empty)")
            return page

        yield load_report
    assert errors == []
