"""Statement execution: the one place that runs, logs and times SQL."""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

lazy import pyarrow as pa

from sqlmine.backends.writer import SqlWriter
from sqlmine.errors import SqlmineError

logger = logging.getLogger("sqlmine.sql")

type Kind = Literal["text", "integer", "float", "decimal", "boolean", "other"]
#: A planner hint. `as_written`: keep the join order, with each build side on the right.
#: `in_array`: the statement groups by a small integer, and its only aggregate is a count.
type Plan = Literal["optimized", "as_written", "in_array"]


@dataclass(frozen=True)
class Column:
    """For a list column, `kind` and `sql_type` describe the elements."""

    name: str
    kind: Kind
    sql_type: str
    is_list: bool = False


class StatementExecutor(SqlWriter, ABC):
    statements: list[str]

    @abstractmethod
    def _fetch_rows(self, sql: str) -> list[tuple[Any, ...]]:
        """Execute `sql` on the driver, without logging or error translation."""

    @abstractmethod
    def _translate_error(self, error: Exception) -> SqlmineError | None:
        """The SqlmineError for a driver error; None for any other exception."""

    @abstractmethod
    def get_columns(self, select: str) -> list[Column]: ...

    @abstractmethod
    def to_arrow(self, select: str) -> pa.Table: ...

    @abstractmethod
    def upload_rows(self, name: str, rows: pa.Table | pa.RecordBatchReader) -> None:
        """Expose `rows` as the temp table or view `name`."""

    def run_statement[T](self, sql: str, action: Callable[[str], T]) -> T:
        self.statements.append(sql)
        start = time.perf_counter()
        try:
            with self.translate_errors():
                return action(sql)
        finally:
            logger.debug("%.1f ms: %s", 1000 * (time.perf_counter() - start), sql)

    @contextmanager
    def translate_errors(self) -> Iterator[None]:
        """Re-raise driver errors as SqlmineError."""
        try:
            yield
        except Exception as error:
            if (translated := self._translate_error(error)) is None:
                raise
            raise translated from error

    def fetch_all(self, sql: str, plan: Plan = "optimized") -> list[tuple[Any, ...]]:
        return self.run_statement(sql, self._fetch_rows)

    def fetch_one(self, sql: str, plan: Plan = "optimized") -> tuple[Any, ...]:
        return self.fetch_all(sql, plan)[0]

    def fetch_column(self, sql: str) -> list[Any]:
        return [value for (value,) in self.fetch_all(sql)]

    def stream_batches(self, select: str) -> pa.RecordBatchReader:
        """The caller must exhaust the reader before the next statement."""
        return self.to_arrow(select).to_reader()

    def iterate_batches(self, select: str) -> Iterator[pa.Table]:
        """One or more batches of `select`. Their types may differ, where they are inferred from the values."""
        reader = self.stream_batches(select)
        yield reader.schema.empty_table()
        yield from map(pa.table, reader)

    def drop_temp_objects(self, names: list[str]) -> None:
        """Drop temp tables and views."""
        for name in names:
            self.fetch_all(f"DROP TABLE IF EXISTS {name}")
