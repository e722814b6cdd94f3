"""Runs statements on DuckDB.

It needs version 2.0. In 1.5 a relation does not expose its connection, and a query that names a result's Python
variable, such as `con.sql("FROM rules")`, freezes the interpreter instead of raising an error.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb
from duckdb.func import PythonUDFType
lazy import pyarrow as pa

from sqlmine.backends.base import Engine
from sqlmine.backends.duckdb.catalog import DuckDBCatalog
from sqlmine.backends.duckdb.connection import open_database
from sqlmine.backends.duckdb.dialect import COSTS, DIALECT
from sqlmine.backends.duckdb.worker import Worker
from sqlmine.backends.executor import Column, Kind, Plan
from sqlmine.backends.transactions import revert_on_error
from sqlmine.errors import EngineError, InputError, SqlmineError
from sqlmine.templates.fragments import Select, Table, TemplateParameter
from sqlmine.templates.quoting import Quoter

_KINDS: dict[str, Kind] = {
    "varchar": "text",
    "boolean": "boolean",
    "float": "float",
    "double": "float",
    "decimal": "decimal",
    **{sign + size: "integer" for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint")},
}
_INPUT_ERRORS = (duckdb.ProgrammingError, duckdb.DataError, duckdb.PermissionException)
_ROW_GROUP_SIZE = 122_880
_BATCH_ROWS = 1_000_000
_PLAN_SETTINGS: dict[Plan, dict[str, int]] = {
    "optimized": {"enable_optimizer": True, "perfect_ht_threshold": 12},
    # The optimizer assumes that UNNEST adds no rows, and would build hash tables on its output.
    "as_written": {"enable_optimizer": False, "perfect_ht_threshold": 12},
    "in_array": {"enable_optimizer": True, "perfect_ht_threshold": 24},
}


class DuckDB(Engine):
    catalog_class = DuckDBCatalog
    dialect = DIALECT
    quote = Quoter("duckdb")
    costs = COSTS
    rereads_tables = True
    reads_local_files = True
    supports_functions = True
    con: duckdb.DuckDBPyConnection
    #: None outside `use_mining_settings`, where the settings are the caller's.
    _current_plan: Plan | None = None
    _worker: Worker | None = None
    #: The session's streams. A partly consumed one would keep the connection busy.
    _open_readers: ExitStack | None = None

    @classmethod
    def open(cls, path: str | None, memory_limit: int | None = None, read_only: bool = False) -> DuckDB:
        """Open a database file, or a private database in memory."""
        con, close = open_database(path, memory_limit, read_only)
        engine = cls(con, memory_limit).on_release(close)
        engine.is_private = path is None
        return engine

    def fetch_all(self, sql: str, plan: Plan = "optimized") -> list[tuple[Any, ...]]:
        if self._current_plan not in (None, plan):
            current = _PLAN_SETTINGS[self._current_plan]
            self._apply_settings(
                {name: value for name, value in _PLAN_SETTINGS[plan].items() if value != current[name]}
            )
            self._current_plan = plan
        return super().fetch_all(sql)

    def _fetch_rows(self, sql: str) -> list[tuple[Any, ...]]:
        def fetch_rows() -> list[tuple[Any, ...]]:
            return self.con.execute(sql).fetchall()

        return self._worker.run_statement(fetch_rows) if self._worker else fetch_rows()

    def run_interruptibly[T](self, work: Callable[[], T]) -> T:
        return self._worker.run_task(work) if self._worker else work()

    def _translate_error(self, error: Exception) -> SqlmineError | None:
        if isinstance(error, RuntimeError) and str(error) == "Query interrupted":  # DuckDB's error for Ctrl-C.
            raise KeyboardInterrupt from None
        if not isinstance(error, duckdb.Error):
            return None
        if isinstance(error, duckdb.ResourceInUseException):
            return EngineError("The connection is busy with another query. In SQL, refer to a result by its .name.")
        cause = _format_error(error)
        if isinstance(error, duckdb.OutOfMemoryException):
            return EngineError(f"DuckDB ran out of memory or temp space. {cause}")
        return InputError(cause) if isinstance(error, _INPUT_ERRORS) else EngineError(cause)

    @contextmanager
    def _guard_session(self) -> Iterator[None]:
        outer = self._worker, self._open_readers
        # DuckDB's progress bar would corrupt the output. In a notebook, SET fails unless the bar is enabled.
        has_progress_bar = self.fetch_one("SELECT current_setting('enable_progress_bar')")[0]
        try:
            progress_bar_disabled = (
                self.override_settings({"enable_progress_bar": False}) if has_progress_bar else nullcontext()
            )
            with Worker(self.con) as self._worker, progress_bar_disabled, ExitStack() as self._open_readers:
                yield
        finally:
            self._worker, self._open_readers = outer

    def _is_aborted(self) -> bool:
        try:
            self.con.execute("SELECT 1").fetchall()
        except duckdb.Error as error:
            return "aborted" in str(error)
        return False

    @contextmanager
    def use_mining_settings(self) -> Iterator[None]:
        with self.override_settings({"preserve_insertion_order": False} | _PLAN_SETTINGS["optimized"]) as are_set:
            self._current_plan = "optimized" if are_set else None
            try:
                yield
            finally:
                self._current_plan = None

    @contextmanager
    def override_settings(self, settings: Mapping[str, object]) -> Iterator[bool]:
        """Yields False, and sets nothing, where the caller has locked the configuration."""
        settings_query = "SELECT " + ", ".join(f"current_setting('{name}')" for name in settings)
        *previous_values, is_locked = self.fetch_one(f"{settings_query}, current_setting('lock_configuration')")
        if is_locked:
            yield False
            return

        def restore_settings() -> None:
            # RESET first, so that a setting which followed the global one follows it again.
            self._fetch_rows("; ".join(f"RESET SESSION {name}" for name in settings))
            for name, previous, current in zip(
                settings, previous_values, self._fetch_rows(settings_query)[0], strict=True
            ):
                if previous != current:
                    self._fetch_rows(f"SET SESSION {name} = {self.quote.quote_text(str(previous))}")

        try:
            self._apply_settings(settings)
            yield True
        except BaseException as error:
            with suppress(duckdb.Error):
                aborted = self._is_aborted()
                if aborted:
                    self.con.rollback()
                restore_settings()
                if aborted:
                    # SET needed the rollback. Fail a new transaction, so that the caller's next
                    # statements cannot commit as if the lost ones had happened.
                    self.con.begin()
                    _note_abort(error)
                    self._fetch_rows("SELECT error('aborted')")
            raise
        restore_settings()

    def is_in_transaction(self) -> bool:
        """In autocommit mode, each statement has a new transaction ID."""
        return len({self.fetch_one("SELECT current_transaction_id()") for _ in range(2)}) == 1

    @contextmanager
    def use_snapshot(self) -> Iterator[None]:
        if self.is_in_transaction():
            yield
            return
        with revert_on_error(self.con.rollback):
            self.fetch_all("BEGIN")
            yield
            self.fetch_all("COMMIT")

    def check_values(
        self, select: str, from_clause: str = "", expressions: Mapping[str, str | None] | None = None
    ) -> None:
        """DuckDB has no savepoints, so scan for invalid values on a second connection, or else under TRY."""
        if not self.is_in_transaction() or self._scan_on_second_connection(select):
            return
        predicate = "TRUE"
        for name, expression in (expressions or {}).items():
            if expression and self._fails_on_some_row(expression, f"{from_clause} WHERE {predicate}"):
                raise InputError(f"{name} fails on some rows of the source, such as by a cast: {expression}.")
            predicate = f"TRY({expression})" if expression else predicate

    def _scan_on_second_connection(self, select: str) -> bool:
        """Scan `select` on a second connection. False if the tables are not visible there."""

        def scan_rows(sql: str) -> bool:
            # That connection does not see temp tables or uncommitted ones.
            with self.con.cursor() as cursor, suppress(duckdb.CatalogException, duckdb.BinderException):
                return bool(cursor.execute(sql).fetchall())
            return False

        return self.run_statement(f"SELECT bit_or(hash(COLUMNS(*))) FROM {select} AS r", scan_rows)

    def _fails_on_some_row(self, expression: str, rows: str) -> bool:
        probe = f"(SELECT count(*) FROM {rows} AND TRY({expression} IS NULL) IS NULL)"
        try:
            self.get_columns(probe)
        except InputError:  # TRY takes no subquery and no volatile function.
            return False
        return bool(self.fetch_one(probe)[0])

    def create_temp_table(self, name: str, select: str, *, numbered: bool, plan: Plan) -> int:
        return int(self.fetch_all(f"CREATE TEMP TABLE {name} AS {select}", plan)[0][0])

    def _apply_settings(self, settings: Mapping[str, object]) -> None:
        self.run_statement(
            "; ".join(f"SET SESSION {name} = {value}" for name, value in settings.items()), self._fetch_rows
        )

    def select_in_parallel(self, table: Table, columns: TemplateParameter, slice_rows: int = 2048) -> Select:
        """One thread scans a row group, so a small table is read as a slice for each thread."""
        slice_count = min(self.thread_count, 8, table.rows // slice_rows)
        if slice_count < 2 or table.rows > self.thread_count * _ROW_GROUP_SIZE * 2:
            return super().select_in_parallel(table, columns)
        parts = (
            f"SELECT {self._format_parameter(columns)} FROM {table.name} WHERE rowid % {slice_count} = {n}"
            for n in range(slice_count)
        )
        return Select(f"({' UNION ALL '.join(parts)})")

    def register_function(self, name: str, function: Callable[..., Any], parameters: list[str], result: str) -> None:
        self.run_statement(
            f"-- {name} is a compiled function",
            lambda _: self.con.create_function(name, function, [*parameters], result, type=PythonUDFType.ARROW),
        )

    @property
    def is_interrupted(self) -> bool:
        return self._worker is not None and self._worker.is_interrupted

    @cached_property
    def thread_count(self) -> int:
        return int(self.fetch_one("SELECT current_setting('threads')")[0])

    def upload_rows(self, name: str, rows: Any) -> None:
        """Make a frame, an Arrow table or a relation visible as a temp view, with no copy."""
        self.run_statement(f"-- {name} is a view of a Python object", lambda _: self.con.register(name, rows))

    def drop_temp_objects(self, names: list[str]) -> None:
        """One call for all tables takes half the time."""
        registered = [name for name in names if name.endswith(("_view", "_function"))]
        for name in registered:
            self.run_statement(f"-- {name} is unregistered", lambda _, name=name: self._unregister_object(name))  # type: ignore[misc]
        if drops := [f"DROP TABLE IF EXISTS temp.{name}" for name in names if name not in registered]:
            self.run_statement("; ".join(drops), self._fetch_rows)

    def _unregister_object(self, name: str) -> None:
        if name.endswith("_view"):
            self.con.unregister(name)
            return
        # A rollback may have removed it already, or its registration may have failed.
        with suppress(duckdb.InvalidInputException, duckdb.CatalogException):
            self.con.remove_function(name)

    def get_columns(self, select: str) -> list[Column]:
        def describe_columns(sql: str) -> list[Column]:
            # Unlike execute(), a failed sql() leaves the caller's transaction alive.
            relation = self.con.sql(sql)
            return [_build_column(*pair) for pair in zip(relation.columns, relation.types, strict=True)]

        return self.run_statement(f"SELECT * FROM {select} AS described", describe_columns)

    def to_arrow(self, select: str) -> pa.Table:
        return self.run_statement(select, lambda sql: self.con.sql(sql).to_arrow_table())

    def stream_batches(self, select: str) -> pa.RecordBatchReader:
        reader = self.run_statement(select, lambda sql: self.con.sql(sql).to_arrow_reader(_BATCH_ROWS))
        if self._open_readers:
            self._open_readers.callback(reader.close)

        def read_batches() -> Iterator[pa.RecordBatch]:
            try:
                yield from reader
            except OSError as error:  # Arrow passes on only the text of DuckDB's error.
                is_bad_input = re.match("(Conversion|Invalid Input|Out of Range) Error", str(error))
                raise (InputError if is_bad_input else EngineError)(_format_error(error)) from error

        return pa.RecordBatchReader.from_batches(reader.schema, read_batches())

    def write_file(self, select: str, path: Path, file_format: str) -> None:
        """Write the rows in their order, as `csv`, `parquet` or `json`."""
        with self.override_settings({"preserve_insertion_order": True}):
            self.fetch_all(
                f"COPY {select} TO {self.quote.quote_text(str(path))} (FORMAT {file_format}, USE_TMP_FILE false)"
            )

    def get_memory_budget(self) -> int:
        # With no limit, the setting is a size that DuckDB itself cannot parse.
        (engine_limit,) = self.fetch_one("SELECT TRY(parse_formatted_bytes(current_setting('memory_limit')))")
        return (
            min(int(engine_limit), self.memory_limit or int(engine_limit))
            if engine_limit
            else super().get_memory_budget()
        )


def _format_error(error: Exception) -> str:
    return " ".join(re.split(r"\n\s*(Possible |LINE \d|Try |file = )", str(error))[0].split())


def _build_column(name: str, sql_type: Any) -> Column:
    is_list = sql_type.id in ("list", "array")
    element = sql_type.children[0][1] if is_list else sql_type
    return Column(name, _KINDS.get(element.id, "other"), str(element), is_list)


def _note_abort(error: BaseException) -> None:
    note = "This aborted your open transaction: roll it back before you use the connection again."
    if note in str(error) or note in getattr(error, "__notes__", ()):
        return
    if isinstance(error, SqlmineError):
        error.args = (f"{error} {note}",)
    else:
        error.add_note(note)
