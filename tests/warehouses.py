"""Fixtures for real warehouses that sqlmine does not mine in: SQLite, MariaDB, ClickHouse and a PostgreSQL standby.

PYTEST_DONT_REWRITE, as tests import this module before pytest loads it as a plugin.
"""

import getpass
import importlib.util
import itertools
import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

import pyarrow as pa
import pytest
import servers
from conftest import skip_missing_dependency

from sqlmine import backends

_table_counter = itertools.count()


def find_mariadb_executable():
    return shutil.which("mariadbd", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")


@contextmanager
def start_mariadb_server(*options):
    """Start a server without networking and yield its socket path. Its database `shop` is case-insensitive."""
    with tempfile.TemporaryDirectory(prefix="maria") as directory:
        common_options = ["--no-defaults", f"--datadir={directory}/data", f"--user={getpass.getuser()}"]
        common_options += ["--innodb-log-file-size=16M", "--innodb-flush-log-at-trx-commit=0", *options]
        install_command = [
            "mariadb-install-db",
            *common_options,
            "--auth-root-authentication-method=normal",
            "--skip-test-db",
        ]
        subprocess.run(install_command, check=True, capture_output=True)
        socket, init_file = Path(directory, "socket"), Path(directory, "init.sql")
        init_file.write_text("CREATE DATABASE shop COLLATE utf8mb4_general_ci;\n")
        command = [
            find_mariadb_executable(),
            *common_options,
            f"--socket={socket}",
            "--skip-networking",
            f"--init-file={init_file}",
        ]
        with subprocess.Popen([*command, f"--log-error={directory}/log"], stderr=subprocess.DEVNULL) as server:
            try:
                while not socket.exists():
                    assert server.poll() is None, Path(directory, "log").read_text()
                    time.sleep(0.05)
                yield str(socket)
            finally:
                server.kill()


@contextmanager
def start_postgres_standby(primary_url):
    """Start a hot standby from a base backup of `primary_url`, and yield its URL."""
    owner = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="pg") as directory:
        if owner:
            shutil.chown(directory, owner)

        def run_program(program, *arguments):
            command = [
                (servers.find_postgres_bin_directory() / "initdb").resolve().with_name(program),
                "-D",
                f"{directory}/data",
                *arguments,
            ]
            subprocess.run(command, check=True, user=owner, cwd=directory, stdout=subprocess.DEVNULL)

        run_program("pg_basebackup", "-d", primary_url, "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
        run_program(
            "pg_ctl", "start", "-w", "-l", f"{directory}/log", "-o", f"-k {directory} -c listen_addresses= -c fsync=off"
        )
        try:
            yield f"postgresql://postgres@/postgres?host={quote(directory, safe='')}"
        finally:
            run_program("pg_ctl", "stop", "-m", "immediate")


def import_or_skip(module_name):
    if not importlib.util.find_spec(module_name.partition(".")[0]):
        skip_missing_dependency(module_name)
    return importlib.import_module(module_name)


class Warehouse:
    """`con` is the argument for sqlmine. `reconnect` opens a second connection, which sees only committed data."""

    def __init__(self, dialect, con, reconnect=None):
        self.dialect, self.con, self.reconnect = dialect, con, reconnect

    def run_sql(self, statement):
        if self.dialect == "clickhouse":
            return [tuple(row.values()) for row in self.con.query(statement, "ArrowTable").to_pylist()]
        with closing(self.con.cursor()) as cursor:
            cursor.execute(statement)
            rows = list(cursor.fetchall()) if cursor.description else []
        self.con.commit()
        return rows

    def generate_table_name(self):
        return f"t{os.getpid()}_{next(_table_counter)}"

    def create_table(self, rows, columns=("tid", "item"), name=None):
        """Create a permanent table from `rows` (tuples or an Arrow table) and return its name."""
        data = rows if isinstance(rows, pa.Table) else pa.table(list(zip(*rows, strict=True)), names=list(columns))
        local_engine = backends.connect(self.con, compute="local")
        source_engine, name = backends.get_source_engine(local_engine), name or self.generate_table_name()
        engine_clause = " ENGINE = MergeTree ORDER BY tuple()" if self.dialect == "clickhouse" else ""
        with source_engine.open_session():
            source_engine.upload_rows("staged", data)
            source_engine.fetch_all(
                f"CREATE TABLE {source_engine.quote.quote_name(name)}{engine_clause} AS SELECT * FROM staged"
            )
            source_engine.drop_temp_objects(["staged"])
        local_engine.release_connection()
        return name

    def list_tables(self):
        """Return the table names, including temp tables if the catalog lists them."""
        query = {
            "sqlite": "SELECT name FROM sqlite_master UNION ALL SELECT name FROM temp.sqlite_master",
            "mysql": "SHOW TABLES",
            "clickhouse": "SELECT name FROM system.tables WHERE database IN ('', currentDatabase())",
            "postgres": "SELECT tablename FROM pg_tables WHERE schemaname = 'public' OR schemaname ~ '^pg_temp'",
        }
        return {name for (name,) in self.run_sql(query[self.dialect])} - {"sqlmine_saved"}


@pytest.fixture(scope="session")
def mariadb_socket():
    if not find_mariadb_executable():
        skip_missing_dependency("MariaDB")
    with start_mariadb_server() as socket:
        yield socket


@pytest.fixture
def sqlite(tmp_path):
    def connect():
        return sqlite3.connect(tmp_path / "shop.sqlite")

    with closing(connect()) as con:
        yield Warehouse("sqlite", con, connect)


@pytest.fixture
def mariadb(mariadb_socket):
    def connect(user="root", **settings):
        return import_or_skip("pymysql").connect(unix_socket=mariadb_socket, user=user, database="shop", **settings)

    with connect() as con:
        yield Warehouse("mysql", con, connect)


@pytest.fixture
def clickhouse():
    with import_or_skip("chdb.session").Session() as session:
        yield Warehouse("clickhouse", session, lambda: session)


@pytest.fixture
def psycopg2(postgres_url):
    def connect(**settings):
        return import_or_skip("psycopg2").connect(postgres_url, **settings)

    with closing(connect()) as con:
        yield Warehouse("postgres", con, connect)


@pytest.fixture(params=["sqlite", "mariadb", "clickhouse", "psycopg2"])
def warehouse(request):
    """Each warehouse. Teardown asserts that no staging table leaked."""
    database = request.getfixturevalue(request.param)
    yield database
    assert [name for name in database.list_tables() if name.startswith("sqlmine_")] == []
