"""Runs statements on any DB-API connection. Subclasses override what differs for one database."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import batched, chain
from typing import Any, ClassVar

import pyarrow as pa

from sqlmine.backends.base import Engine
from sqlmine.backends.catalog import Catalog
from sqlmine.backends.executor import Column
from sqlmine.backends.remote import arrow
from sqlmine.backends.remote.catalog import DbApiCatalog
from sqlmine.backends.remote.connection import RemoteConnection
from sqlmine.templates.fragments import Select

BATCH_ROWS = 50_000
#: SQL Server's limit for one INSERT.
_INSERT_ROWS = 1000
#: The cursor methods that return Arrow: ADBC's and DuckDB's, and Snowflake's.
_ARROW_METHODS = ("fetch_record_batch", "fetch_arrow_batches")


class DbApi(RemoteConnection, Engine):
    """A warehouse that is read from and saved to, but does not mine."""

    catalog_class: ClassVar[type[Catalog]] = DbApiCatalog
    can_mine: ClassVar[bool] = False

    # Reading

    def _create_cursor(self) -> Any:
        """An unbuffered cursor that returns tuples."""
        return self.driver_connection.cursor()

    @contextmanager
    def _open_cursor(self, sql: str) -> Iterator[Any]:
        cursor = self._create_cursor()
        try:
            cursor.execute(strip_parentheses(sql))
            yield cursor
        finally:
            with suppress(Exception):  # It fails on a lost connection, which has raised its own error.
                cursor.close()

    def _fetch_rows(self, sql: str) -> list[tuple[Any, ...]]:
        with self._open_cursor(sql) as cursor:
            return list(map(tuple, _normalize_rows(cursor.fetchall()))) if cursor.description else []

    def get_columns(self, select: str) -> list[Column]:
        def describe_columns(sql: str) -> list[Column]:
            with self._open_cursor(sql) as cursor:
                cursor.fetchall()
                return [Column(name, "other", f"{code} {rest[3:4]}") for name, code, *rest in cursor.description]

        return self.run_statement(
            self.render_sql("SELECT * FROM $rows AS described LIMIT 0", rows=Select(select)), describe_columns
        )

    def iterate_batches(self, select: str) -> Iterator[pa.Table]:
        columns = self.get_columns(select)
        names = [column.name for column in columns]
        expressions = ", ".join(f"{self._select_column(column)} AS column_{n}" for n, column in enumerate(columns))
        self.statements.append(sql := f"SELECT {expressions} FROM {select} AS fetched")
        batch = None
        with self.translate_errors():
            for batch in self._fetch_batches(sql, columns):
                yield batch.rename_columns(names)
        if batch is None:
            yield from arrow.convert_from_rows([], names)

    def _select_column(self, column: Column) -> str:
        """SQL for `column`, with a cast if the driver's conversion would be lossy."""
        return f"fetched.{self.quote.quote_name(column.name)}"

    def _fetch_batches(self, sql: str, columns: list[Column]) -> Iterator[pa.Table]:
        with self._open_cursor(sql) as cursor:
            if method := next((name for name in _ARROW_METHODS if hasattr(cursor, name)), None):
                yield from map(pa.table, getattr(cursor, method)())
                return
            if hasattr(cursor, "fetchmany_arrow"):  # Databricks
                while batch := cursor.fetchmany_arrow(BATCH_ROWS):
                    yield batch
                return
            while rows := cursor.fetchmany(BATCH_ROWS):
                yield from arrow.convert_from_rows(_normalize_rows(rows), [column.name for column in columns])

    def to_arrow(self, select: str) -> pa.Table:
        return arrow.concatenate_tables(list(self.iterate_batches(f"({select})")))

    # Writing

    def upload_rows(self, name: str, rows: pa.Table | pa.RecordBatchReader) -> None:
        columns = ", ".join(map(self._define_column, rows.schema))
        self.fetch_all(f"CREATE {'TEMPORARY TABLE' if self.has_temp_tables else 'TABLE'} {name} ({columns})")
        batches = rows.to_reader(BATCH_ROWS) if isinstance(rows, pa.Table) else rows
        self.run_statement(f"-- rows are inserted into {name}", lambda _: self._insert_batches(name, batches))

    def _define_column(self, field: pa.Field) -> str:
        return f"{self.quote.quote_name(field.name)} {self.get_type_name(field.type)}"

    def _insert_batches(self, name: str, batches: Iterable[pa.RecordBatch]) -> None:
        """Drivers differ in how they mark parameters, and most would send one statement a row."""
        for rows in batched(chain.from_iterable(map(arrow.convert_to_rows, batches)), _INSERT_ROWS, strict=False):
            values = (f"({', '.join(map(self.format_literal, row))})" for row in rows)
            self._fetch_rows(f"INSERT INTO {name} VALUES {', '.join(values)}")


class Redshift(DbApi):
    is_atomic = True


def strip_parentheses(sql: str) -> str:
    """Remove the outer parentheses of a SELECT, which SQLite rejects."""
    return sql[1:-1] if isinstance(sql, Select) else sql


def _normalize_rows(rows: Sequence[Any]) -> Sequence[Any]:
    """A connection may be configured to return each row as a dict."""
    return [tuple(row.values()) for row in rows] if rows and isinstance(rows[0], Mapping) else rows
