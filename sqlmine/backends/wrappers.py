"""Extracts the driver connection from SQLAlchemy, Ibis and dbt wrappers, and from sources."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import duckdb
import sqlglot

from sqlmine.backends.redaction import translate_connection_errors

_PRODUCT_NAMES = {"": "the database", "postgres": "PostgreSQL", "mysql": "MySQL or MariaDB", "tsql": "SQL Server"}


def get_product_name(dialect: str) -> str:
    """The product name for a sqlglot dialect, for use in messages."""
    return _PRODUCT_NAMES.get(dialect) or type(sqlglot.Dialect.get_or_raise(dialect)).__name__


def is_instance(value: object, module: str, name: str) -> bool:
    """isinstance() without importing `module`: an unloaded module has no instances."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_spark(value: object, name: str) -> bool:
    return any(is_instance(value, module, name) for module in ("pyspark.sql", "pyspark.sql.connect.session"))


def is_ibis_backend(value: object) -> bool:
    return is_instance(value, "ibis.backends.sql", "SQLBackend")


def is_pool(value: object) -> bool:
    return is_instance(value, "sqlalchemy.engine", "Engine")


def is_client(value: object) -> bool:
    """Whether it is a DB-API connection, or a session or client of ClickHouse."""
    return any(hasattr(value, method) for method in ("cursor", "send_query", "query_arrow_stream"))


def get_libraries(value: object) -> set[str]:
    """The top-level packages of an object's class and of its base classes."""
    return {cls.__module__.partition(".")[0] for cls in type(value).__mro__}


def unwrap_connection(con: Any) -> Any:
    """The innermost connection, or `con` itself where it wraps none that sqlmine can use."""
    if is_instance(con, "sqlalchemy.orm", "Session"):
        con = con.connection()
    if is_instance(con, "sqlalchemy.engine", "Connection") and not con.closed:
        con = con.connection
    if is_instance(con, "sqlalchemy.pool", "PoolProxiedConnection"):
        con = con.driver_connection
    if is_instance(con, "duckdb_engine", "ConnectionWrapper"):
        return con._ConnectionWrapper__c
    if is_ibis_backend(con):
        inner = getattr(con, "con", None) or getattr(con, "_session", None)
        return inner if is_client(inner) or is_spark(inner, "SparkSession") else con
    if "dbt" in get_libraries(con):  # The `session` of a Python model on DuckDB.
        return unwrap_connection(getattr(con, "_cursor", None))
    return con


@contextmanager
def borrow_connection(con: Any) -> Iterator[Any]:
    """A driver connection from the pool if `con` is a SQLAlchemy engine, else `con` itself."""
    if not is_pool(con):
        yield con
        return
    with translate_connection_errors(con.url.render_as_string(hide_password=False)):
        pooled_connection = con.raw_connection()
    try:
        yield pooled_connection.driver_connection
    finally:
        try:
            con.dialect.do_rollback(pooled_connection)
        except Exception:  # The connection is lost, and the pool must not reuse it.
            pooled_connection.invalidate()
        pooled_connection.close()


def get_source_connection(source: Any) -> object:
    """The connection of a relation, a Spark frame or an Ibis table. Other sources have none."""
    if isinstance(source, duckdb.DuckDBPyRelation):
        return source._con  # DuckDB has no public accessor.
    if is_spark(source, "DataFrame"):
        return source.sparkSession
    return unwrap_connection(_get_ibis_backend(source))


def compile_ibis_table(source: Any) -> object:
    """An Ibis table as a SELECT on its own connection. Other sources are returned unchanged."""
    if (backend := _get_ibis_backend(source)) is None:
        return source
    backend._run_pre_execute_hooks(source)  # This registers the frames and functions that the table uses.
    return str(backend.compile(source))


def _get_ibis_backend(source: Any) -> Any:
    if not is_instance(source, "ibis", "Table"):
        return None
    backends, _ = source._find_backends()
    return backends[0] if len(backends) == 1 and is_ibis_backend(backends[0]) else None
