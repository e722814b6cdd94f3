"""Mines inside PostgreSQL, on a psycopg connection."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

import psycopg
import pyarrow as pa

from sqlmine.backends.catalog import Mode
from sqlmine.backends.executor import Plan
from sqlmine.backends.postgres import locks
from sqlmine.backends.postgres.adapter import PostgresAdapter
from sqlmine.backends.postgres.catalog import PostgresCatalog
from sqlmine.backends.postgres.dialect import COSTS, DIALECT
from sqlmine.backends.transactions import get_driver_status, guard_transaction
from sqlmine.errors import SqlmineError
from sqlmine.templates.fragments import Select, Sql
from sqlmine.templates.quoting import TableName

_DEFAULT_WORK_MEM = 256 << 20
#: The changes of the outermost open session, by connection.
_changes: dict[object, locks.SessionChanges] = {}


class _TrackingCatalog(PostgresCatalog):
    engine: PostgreSQL

    def _write_table(self, name: TableName, select: str, comment: str, mode: Mode) -> None:
        self.engine.changes.has_saved = True
        super()._write_table(name, select, comment, mode)


class PostgreSQL(PostgresAdapter):
    catalog_class = _TrackingCatalog
    can_mine = True
    costs = COSTS
    con: psycopg.Connection[Any]

    def __init__(self, con: psycopg.Connection[Any], memory_limit: int | None) -> None:
        super().__init__(con, "postgres")
        self.dialect, self.driver_connection, self.memory_limit = DIALECT, con, memory_limit

    @property
    def changes(self) -> locks.SessionChanges:
        return _changes.get(self.con) or locks.SessionChanges()

    def _translate_error(self, error: Exception) -> SqlmineError | None:
        return super()._translate_error(error) if isinstance(error, psycopg.Error) else None

    @contextmanager
    def _guard_session(self) -> Iterator[None]:
        """Begin a transaction, or a savepoint in the caller's, and roll it back on error."""
        with self.translate_errors(), ExitStack() as stack:
            status = get_driver_status(self.con)
            stack.enter_context(guard_transaction(self.con, self.fetch_all, status))
            if self.con.info.encoding == "ascii":  # With SQL_ASCII, psycopg would give bytes for text.
                stack.enter_context(
                    self._override_settings({"client_encoding": "UTF8"}, {"client_encoding": "SQL_ASCII"})
                )
            if self.con in _changes:
                stack.enter_context(self.changes.restore_on_error())
            else:
                _changes[self.con] = locks.SessionChanges(status == "active")
                stack.callback(_changes.pop, self.con)
                if self.changes.in_callers_transaction:
                    stack.enter_context(locks.release_locks_on_exit(self, self.changes))
            yield

    def use_mining_settings(self) -> AbstractContextManager[None]:
        settings = {
            "work_mem": f"{max(min(self.get_memory_budget() // 4, 2**40) // 1024, 64)}kB",
            # JIT costs more than it saves on these statements, and row estimates for unnested
            # lists would select nested loops and sorts where hashing is always faster.
            "jit": "off",
            "enable_nestloop": "off",
            "enable_mergejoin": "off",
            "enable_sort": "off",
            "default_statistics_target": "10",
            "join_collapse_limit": "1",
            "extra_float_digits": "1",
        }
        current = ", ".join(f"current_setting('{name}')" for name in settings)
        lock_fraction_sql = locks.LOCK_FRACTION_SQL if self.changes.in_callers_transaction else 0
        lock_fraction, *previous_values = self.fetch_one(f"SELECT {lock_fraction_sql}, {current}")
        locks.check_lock_fraction(lock_fraction)
        return self._override_settings(settings, dict(zip(settings, previous_values, strict=True)))

    @contextmanager
    def _override_settings(self, settings: dict[str, str], previous_values: dict[str, str]) -> Iterator[None]:
        """After an error, the session's rollback restores the settings."""
        self._set_local_settings(settings)
        yield
        self._set_local_settings(previous_values)

    def _set_local_settings(self, settings: dict[str, str]) -> None:
        self.fetch_all(
            "SELECT " + ", ".join(f"set_config('{name}', '{value}', true)" for name, value in settings.items())
        )

    def cluster_rows(self, select: Sql, column: str) -> Sql:
        """The sort costs less than the cache misses that it avoids in the hash table."""
        return Select(f"(SELECT * FROM {select} AS s ORDER BY {column} OFFSET 0)")

    def create_temp_table(self, name: str, select: str, *, numbered: bool, plan: Plan) -> int:
        def create_table(sql: str) -> int:
            with self._open_cursor(sql) as cursor:
                return int(cursor.rowcount)

        if numbered:
            select = f"SELECT row_number() OVER () - 1 AS rowid, s.* FROM {select} AS s"
        row_count = self.run_statement(f"CREATE TEMP TABLE {name} AS {select}", create_table)
        self._analyze_new_table(name)
        return row_count

    def upload_rows(self, name: str, rows: pa.Table | pa.RecordBatchReader) -> None:
        super().upload_rows(name, rows)
        self._analyze_new_table(name)

    def _analyze_new_table(self, name: str) -> None:
        self.fetch_all(f"ANALYZE pg_temp.{name}")
        self.changes.created.add(name)

    def _define_column(self, field: pa.Field) -> str:
        definition = super()._define_column(field)
        return f'{definition} COLLATE "C"' if definition.endswith((" TEXT", " TEXT[]")) else definition

    def drop_temp_objects(self, names: list[str]) -> None:
        # A dropped table keeps its disk space until the commit; a new one that is truncated frees it now.
        truncate = "".join(f"TRUNCATE pg_temp.{name}; " for name in names if name in self.changes.created)
        if names:
            self.fetch_all(f"{truncate}DROP TABLE IF EXISTS {', '.join(f'pg_temp.{name}' for name in names)}")
            self.changes.dropped.update(names)

    def get_memory_budget(self) -> int:
        (work_mem,) = self.fetch_one("SELECT pg_size_bytes(current_setting('work_mem'))")
        return self.memory_limit or 4 * max(int(work_mem), _DEFAULT_WORK_MEM)
