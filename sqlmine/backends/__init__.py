"""The backends, and the selection of one for `con`."""

import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any, cast

from duckdb import DuckDBPyConnection

from sqlmine.backends.base import Engine
from sqlmine.backends.duckdb.engine import DuckDB
from sqlmine.backends.executor import Column, Plan
from sqlmine.backends.local import open_local_engine
from sqlmine.backends.wrappers import (
    borrow_connection,
    get_product_name,
    get_source_connection,
    is_client,
    is_ibis_backend,
    is_instance,
    is_pool,
    is_spark,
    unwrap_connection,
)
from sqlmine.errors import InputError, import_extra
lazy from sqlmine.backends.factory import create_adapter, open_pool, open_postgres, open_sqlite
lazy from sqlmine.backends.postgres.engine import PostgreSQL
lazy from sqlmine.backends.spark.engine import Spark

__all__ = ["Column", "Engine", "Plan", "connect", "format_compute_note", "get_source_engine", "owns_source"]

_SLOW_RUN_SECONDS = 10


def connect(
    con: object,
    source: object = None,
    memory_limit: int | None = None,
    read_only: bool = False,
    compute: str | None = None,
) -> Engine:
    """The engine to mine on: that of `con`, or a private DuckDB with `con` as its warehouse.

    If `source` is a DuckDB relation, a Spark DataFrame or an Ibis table, its connection is used.
    """
    con, source_con = unwrap_connection(con), get_source_connection(source)
    if source_con is not None and con is not None and con is not source_con:
        raise InputError("This source belongs to another connection than con. Leave con out.")
    con = con if source_con is None else source_con
    if con is None or con == ":memory:":
        return open_local_engine(memory_limit)
    with ExitStack() as cleanup:
        engine = _create_engine(con, memory_limit, read_only, cleanup, compute == "local")
        if not engine.can_mine and compute == "database":
            raise InputError(
                "compute='database' needs a connection of DuckDB, psycopg 3 or Spark."
                f" Leave compute out to mine the rows of {get_product_name(engine.dialect.name)} locally."
            )
        if compute == "local" or not engine.can_mine:
            cleanup.callback(engine.release_connection)
            warehouse, engine = engine.catalog, open_local_engine(memory_limit)
            engine.warehouse = warehouse
        return engine.on_release(cleanup.pop_all().close)


def _create_engine(
    con: Any, memory_limit: int | None, read_only: bool, cleanup: ExitStack, is_local_compute: bool
) -> Engine:
    """Cleanup callbacks are pushed on `cleanup`."""
    address = os.fspath(con) if isinstance(con, str | os.PathLike) else ""
    scheme = address.partition("://")[0] if "://" in address else None
    if scheme == "sc" or is_spark(con, "SparkSession"):
        import_extra("pyspark", "spark")
        return Spark.open(address, memory_limit) if address else Spark(con, memory_limit)
    url = address if scheme in ("postgresql", "postgres") else ""
    if url:
        con = open_postgres(url, cleanup)
    elif scheme or is_instance(con, "sqlalchemy.engine", "URL"):
        con = open_pool(address or con, cleanup)
    elif address and _is_sqlite_file(address):
        con = open_sqlite(Path(address).expanduser(), cleanup)
    elif "password=" in address.lower() or "pwd=" in address.lower():
        # The message omits the connection string, which contains a password.
        raise InputError("con must be a file, or a URL such as postgresql://host/database.")
    elif address:
        return DuckDB.open(address, memory_limit, read_only)

    if is_pool(con):
        mines_in_place = (con.dialect.name, con.driver) == ("postgresql", "psycopg") and not is_local_compute
        if mines_in_place or con.dialect.name == "duckdb":
            con = unwrap_connection(cleanup.enter_context(borrow_connection(con)))
    if isinstance(con, DuckDBPyConnection):
        return DuckDB(con, memory_limit)
    if is_instance(con, "psycopg", "Connection") and not is_local_compute:
        return PostgreSQL(con, memory_limit)
    if is_pool(con) or is_client(con) or is_ibis_backend(con):
        return create_adapter(con, url)
    raise InputError(
        f"con cannot be a {type(con).__module__}.{type(con).__name__}. Pass a DuckDB or SQLite file, a URL,"
        " a SparkSession, an Ibis backend, or an open connection of DuckDB, SQLAlchemy or a DB-API driver."
    )


def _is_sqlite_file(address: str) -> bool:
    try:
        with Path(address).expanduser().open("rb") as file:
            return file.read(16) == b"SQLite format 3\0"
    except OSError:
        return False


def get_source_engine(engine: Engine) -> Engine:
    """The engine that has the user's tables: the warehouse's if there is one, else `engine`."""
    return cast("Engine", engine.warehouse.engine) if engine.warehouse else engine


def owns_source(engine: Engine, source: object) -> bool:
    """Whether `source` is a relation, a Spark frame or an Ibis table of this engine's connection."""
    source_con = get_source_connection(source)
    return source_con is not None and source_con is engine.con


def format_compute_note(engine: Engine, seconds: float) -> str | None:
    """The summary note that names the mining engine. None for a run without `con`."""
    if engine.warehouse:
        warehouse = get_product_name(get_source_engine(engine).dialect.name)
        return f"Mined in a private DuckDB (compute='local'), with {warehouse} as the warehouse."
    if engine.is_private:
        return None
    note = f"Mined in {get_product_name(engine.dialect.name)} (compute='database')."
    if engine.dialect.name == "postgres" and seconds > _SLOW_RUN_SECONDS:
        note += " compute='local' (--compute local) streams the rows into DuckDB, and is often many times as fast."
    return note
