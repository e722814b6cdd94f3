"""Keeps a run inside the caller's transaction from filling the server's lock table.

A temp table holds several locks until the transaction ends, even once it is dropped, and all sessions share one table
of locks. Only a rollback frees them sooner. So a run rolls back to its savepoint, and recreates its retained tables.
"""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial

import psycopg

from sqlmine.backends.postgres.adapter import PostgresAdapter
from sqlmine.backends.postgres.catalog import PostgresCatalog
from sqlmine.errors import EngineError

#: The fraction of the server's lock table that this session holds.
LOCK_FRACTION_SQL = (
    "(SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid())"
    " / (current_setting('max_locks_per_transaction')::float * current_setting('max_connections')::float)"
)
_CHUNK_BYTES = 1 << 20


@dataclass
class SessionChanges:
    """The temp tables that the outermost session on a connection has created and dropped."""

    in_callers_transaction: bool = False
    created: set[str] = field(default_factory=set)
    dropped: set[str] = field(default_factory=set)
    has_saved: bool = False

    @contextmanager
    def restore_on_error(self) -> Iterator[None]:
        """Wrap a nested session, whose CREATE and DROP statements are rolled back on error."""
        created, dropped = set(self.created), set(self.dropped)
        try:
            yield
        except BaseException:
            self.created, self.dropped = created, dropped
            raise

    @property
    def can_roll_back(self) -> bool:
        return bool(self.dropped) and self.dropped <= self.created and not self.has_saved


def check_lock_fraction(lock_fraction: float) -> None:
    if lock_fraction > 0.5:
        raise EngineError(
            "Your open transaction holds half of the server's locks, as each result in it keeps a few even when it"
            " is closed. Commit or roll back, or connect with autocommit=True."
        )


@contextmanager
def release_locks_on_exit(engine: PostgresAdapter, changes: SessionChanges) -> Iterator[None]:
    with ExitStack() as files:
        retained_tables = []
        with engine.con.transaction() as savepoint:
            yield
            if changes.can_roll_back:
                for name in changes.created - changes.dropped:
                    file = files.enter_context(tempfile.TemporaryFile())
                    copy_out = f"COPY pg_temp.{name} TO STDOUT (FORMAT binary)"
                    with engine.con.cursor() as cursor, cursor.copy(copy_out) as stream:
                        file.writelines(stream)
                    retained_tables.append((name, PostgresCatalog(engine).get_column_types(("pg_temp", name)), file))
                raise psycopg.Rollback(savepoint)
        for name, columns, file in retained_tables:
            file.seek(0)
            chunks = iter(partial(file.read, _CHUNK_BYTES), b"")
            engine.fetch_all(f"CREATE TEMP TABLE {name} ({', '.join(map(' '.join, columns.items()))})")
            engine.copy_in(f"COPY pg_temp.{name} FROM STDIN (FORMAT binary)", chunks)
            engine.fetch_all(f"ANALYZE pg_temp.{name}")
