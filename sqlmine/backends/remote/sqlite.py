"""SQLite, which does all of a save in one transaction."""

import datetime
import decimal
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from types import MappingProxyType
from typing import Any

import pyarrow as pa

from sqlmine.backends.catalog import CatalogEntry
from sqlmine.backends.remote import arrow
from sqlmine.backends.remote.catalog import COMMENTS_TABLE, DbApiCatalog
from sqlmine.backends.remote.dbapi import DbApi
from sqlmine.backends.transactions import Status, get_driver_status
from sqlmine.errors import InputError, SqlmineError
from sqlmine.templates.quoting import TableName


class SQLiteCatalog(DbApiCatalog):
    def _list_entries(self) -> list[CatalogEntry]:
        """All tables and views, in the order in which SQLite looks for a name."""
        schemas = sorted(
            (row[1] for row in self.engine.fetch_all("PRAGMA database_list")), key=lambda name: name != "temp"
        )
        return [
            CatalogEntry((schema, table), sql if table_type == "view" else None, is_temporary=schema == "temp")
            for schema in schemas
            for table, table_type, sql in self.engine.fetch_all(
                f"SELECT name, type, sql FROM {self.quote.quote_name(schema)}.sqlite_master"
                " WHERE type IN ('table', 'view')"
            )
        ]

    def _find_entry(self, name: TableName) -> CatalogEntry | None:
        return next(
            (entry for entry in self._list_entries() if self.quote.is_same_name(entry.name[-len(name) :], name)), None
        )

    @contextmanager
    def lock_for_save(self, name: TableName) -> Iterator[None]:
        """Write before any read: SQLite ignores the busy timeout when a transaction upgrades its read lock."""
        schema = name[-2] if len(name) > 1 else "main"
        try:
            self.engine.fetch_all(f"DELETE FROM {self.quote.quote_name(schema, COMMENTS_TABLE)} WHERE 0")
        except InputError:
            self._create_comments((schema, COMMENTS_TABLE), "IF NOT EXISTS ")
        yield

    def list_table_names(self) -> list[str]:
        names = [entry.name for entry in self._list_entries()]
        return [table if schema in ("main", "temp") else f"{schema}.{table}" for schema, table in names]

    def list_views(self) -> list[CatalogEntry]:
        return [entry for entry in self._list_entries() if entry.view_sql]

    def _prepare_comments(self, name: TableName) -> None:
        super()._prepare_comments(("main", *name)[-2:])

    def _list_referencing_tables(self, name: TableName) -> list[str]:
        return self.engine.fetch_column(
            f"SELECT t.name FROM {self.quote.quote_name(name[0])}.sqlite_master AS t,"
            f" pragma_foreign_key_list(t.name, {self.quote.quote_text(name[0])}) AS k"
            f' WHERE k."table" = {self.quote.quote_text(name[1])} COLLATE NOCASE'
        )

    def _replace_table(self, name: TableName, staging_table: str, comment: str) -> None:
        """There are no grants to keep, and views find the new table by its name."""
        self.engine.fetch_all(f"DROP TABLE {self.quote.quote_name(*name)}")
        self._write_table(name, staging_table, comment, "create")


class SQLite(DbApi):
    catalog_class = SQLiteCatalog
    has_temp_tables = True
    has_savepoints = True
    is_atomic = True
    infinity = "9e999"
    type_names = MappingProxyType({"DATE": "TEXT", "TIMESTAMP": "TEXT"})

    def _get_status(self) -> Status:
        if status := get_driver_status(self.driver_connection):
            return status
        try:
            self.fetch_all("BEGIN")
        except SqlmineError:  # Transactions do not nest.
            return "active"
        self.fetch_all("ROLLBACK")
        return "idle"

    def _create_cursor(self) -> Any:
        cursor = self.driver_connection.cursor()
        cursor.row_factory = None
        return cursor

    def get_type_name(self, data_type: pa.DataType) -> str:
        return "NUMERIC" if pa.types.is_decimal(data_type) else super().get_type_name(data_type)

    def _insert_batches(self, name: str, batches: Iterable[pa.RecordBatch]) -> None:
        """Parameters keep the last bit of a float, which SQLite may lose when it reads one from text."""
        text_types = (decimal.Decimal, datetime.date)
        for batch in batches:
            rows = arrow.convert_to_rows(batch)
            values = [[str(value) if isinstance(value, text_types) else value for value in row] for row in rows]
            with closing(self._create_cursor()) as cursor:
                cursor.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * batch.num_columns)})", values)
