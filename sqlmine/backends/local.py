"""The in-process engine, for files, Python objects and rows fetched from a warehouse."""

from collections.abc import Iterator
from contextlib import contextmanager

lazy import pyarrow as pa

from sqlmine.backends.base import Engine
from sqlmine.backends.duckdb.engine import DuckDB
from sqlmine.templates.fragments import Table

LocalEngine = DuckDB


def open_local_engine(memory_limit: int | None = None) -> LocalEngine:
    """Open a private in-memory database, which spills to a temp directory."""
    return DuckDB.open(None, memory_limit)


@contextmanager
def use_local_engine(engine: Engine | None = None, memory_limit: int | None = None) -> Iterator[LocalEngine]:
    """`engine` itself if it reads local files, else a private engine that is released on exit."""
    if isinstance(engine, LocalEngine):
        yield engine
        return
    private = open_local_engine(memory_limit)
    try:
        yield private
    finally:
        private.release_connection()


def append_batch(engine: Engine, table: Table, batch: pa.Table) -> None:
    """Insert `batch` on the local `engine`. The insert is not logged, as a run may have thousands."""
    with engine.translate_errors():
        engine.con.from_arrow(batch).insert_into(table.name)
