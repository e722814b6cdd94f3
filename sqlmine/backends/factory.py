"""Opens a warehouse from a DB-API connection, an Ibis backend, a SQLAlchemy engine or URL, or a SQLite file."""

import sqlite3
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

import sqlglot

from sqlmine.backends.postgres.adapter import PostgresAdapter
from sqlmine.backends.redaction import translate_connection_errors
from sqlmine.backends.remote.clickhouse import Chdb, ClickHouse, ClickHouseConnect
from sqlmine.backends.remote.databricks import Databricks
from sqlmine.backends.remote.dbapi import DbApi, Redshift
from sqlmine.backends.remote.ibis_backend import IbisBackend
from sqlmine.backends.remote.mysql import MySQL
from sqlmine.backends.remote.sql_server import SqlServer
from sqlmine.backends.remote.sqlite import SQLite
from sqlmine.backends.wrappers import borrow_connection, get_libraries, is_ibis_backend, is_pool
from sqlmine.errors import InputError, SqlmineError, import_extra

_ADAPTERS: dict[str, type[DbApi]] = {
    "clickhouse": ClickHouse,
    "databricks": Databricks,
    "mysql": MySQL,
    "postgres": PostgresAdapter,
    "redshift": Redshift,
    "sqlite": SQLite,
    "tsql": SqlServer,
}
_CLICKHOUSE_CLIENTS = {"chdb": Chdb, "clickhouse_connect": ClickHouseConnect}
#: The dialects of drivers that serve one kind of database, where sqlglot has another name for it.
_DRIVER_DIALECTS = {
    "MySQLdb": "mysql", "awsathena": "athena", "clickhouse_driver": "clickhouse", "google": "bigquery",
    "fakesnow": "snowflake", "pg8000": "postgres",
    "mariadb": "mysql", "mssql": "tsql", "oracledb": "oracle", "psycopg": "postgres", "psycopg2": "postgres",
    "pyathena": "athena", "pymssql": "tsql", "pymysql": "mysql", "redshift_connector": "redshift", "sqlite3": "sqlite",
}  # fmt: skip
#: For other drivers, such as ODBC's: a query that returns a row only on that database. PostgreSQL comes first, as
#: a failed query would end its transaction.
_PROBES = {
    "postgres": "SELECT 1 WHERE version() LIKE 'PostgreSQL%'",
    "sqlite": "SELECT sqlite_version()",
    "mysql": "SELECT @@version_comment",
    "tsql": "SELECT @@SERVERNAME",
    "clickhouse": "SELECT currentDatabase()",
    "duckdb": "SELECT * FROM pragma_version()",
    "snowflake": "SELECT current_warehouse()",
}


def create_adapter(con: Any, url: str = "") -> DbApi:
    """`con` is a DB-API connection, an Ibis backend or a SQLAlchemy engine."""
    if is_ibis_backend(con):
        return IbisBackend(con, con.dialect.__name__.lower())
    with borrow_connection(con) as connection:
        libraries = get_libraries(connection)
    for library in libraries & _CLICKHOUSE_CLIENTS.keys():
        return _CLICKHOUSE_CLIENTS[library](con, "clickhouse")
    names = [*libraries, con.dialect.name] if is_pool(con) else libraries
    dialect = next(filter(sqlglot.Dialect.get, (_DRIVER_DIALECTS.get(name, name) for name in names)), None)
    if dialect is None:
        dialect = next((name for name, probe in _PROBES.items() if _returns_rows(DbApi(con, name), probe)), "")
    # Redshift uses PostgreSQL's drivers.
    if dialect == "postgres" and _returns_rows(DbApi(con, dialect), "SELECT 1 WHERE version() LIKE '%Redshift%'"):
        dialect = "redshift"
    return _ADAPTERS.get(dialect, DbApi)(con, dialect, url)


def _returns_rows(engine: DbApi, query: str) -> bool:
    with suppress(SqlmineError), engine.open_session():
        return bool(engine.fetch_all(query))
    return False


def open_pool(url: Any, cleanup: ExitStack) -> Any:
    """A SQLAlchemy engine that keeps no connection open while DuckDB mines."""
    sqlalchemy = import_extra("sqlalchemy", "sqlalchemy")
    with translate_connection_errors(url if isinstance(url, str) else url.render_as_string(hide_password=False)):
        url = sqlalchemy.make_url(url)
        if url.drivername in ("mysql", "mariadb"):
            import_extra("pymysql", "mysql")
            url = url.set(drivername=f"{url.drivername}+pymysql")
        if url.get_backend_name() == "sqlite" and "uri" not in url.query and not Path(url.database or "").is_file():
            raise InputError(f"There is no SQLite database at {url.database!r}. sqlmine never creates one.")
        pool = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    cleanup.callback(pool.dispose)
    return pool


def open_sqlite(path: Path, cleanup: ExitStack) -> Any:
    with translate_connection_errors(str(path)):
        return cleanup.enter_context(closing(sqlite3.connect(path, check_same_thread=False)))


def open_postgres(url: str, cleanup: ExitStack) -> Any:
    psycopg = import_extra("psycopg", "postgres")
    with translate_connection_errors(url):
        con = psycopg.connect(url, autocommit=True, client_encoding="UTF8", fallback_application_name="sqlmine")
    return cleanup.enter_context(closing(con))
