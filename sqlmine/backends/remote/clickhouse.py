"""ClickHouse, as a server or in process (chdb). It has no transactions, so each step of a save is one statement."""

import math
import re
from collections.abc import Iterator
from types import MappingProxyType
from typing import Any

import pyarrow as pa

from sqlmine.backends.catalog import CatalogEntry, Mode
from sqlmine.backends.executor import Column
from sqlmine.backends.remote import arrow
from sqlmine.backends.remote.catalog import DbApiCatalog
from sqlmine.backends.remote.dbapi import DbApi, strip_parentheses
from sqlmine.templates.quoting import TableName

#: Without a cast, these types arrive in Arrow as raw integers or bytes.
_CASTS = {
    r"\bDateTime\b": "toDateTime64({}, 0)",
    r"\bDate\b": "toDate32({})",
    r"\bFixedString": "replaceRegexpOne(toString({}), '\\\\x00+$', '')",
    r"\b(Enum|IPv|UUID|U?Int128|U?Int256|Decimal\(([4-7]\d|39))": "toString({})",
}
_STORES_ROWS = re.compile("MergeTree$|Log$|^Memory$")
#: An INSERT of one block is atomic.
_ONE_BLOCK = "max_insert_threads = 1, min_insert_block_size_rows = 1000000000000, min_insert_block_size_bytes = 0"


class ClickHouseCatalog(DbApiCatalog):
    def _list_entries(self, condition: str) -> list[CatalogEntry]:
        """A table that proxies other tables, such as a Merge table, counts as a view with hidden text."""
        rows = self.engine.fetch_all(
            "SELECT database, name, engine, as_select, comment, is_temporary FROM system.tables"
            f" WHERE {condition} ORDER BY is_temporary DESC"
        )
        return [
            CatalogEntry(
                (table,) if is_temporary else (database, table),
                None if _STORES_ROWS.search(table_engine) else (select if table_engine == "View" else ""),
                comment,
                bool(is_temporary),
            )
            for database, table, table_engine, select, comment, is_temporary in rows
        ]

    def get_entry(self, name: TableName) -> CatalogEntry | None:
        if len(name) > 2:
            return None
        databases = self.quote.quote_text(name[0]) if len(name) > 1 else "'', currentDatabase()"
        entries = self._list_entries(f"name = {self.quote.quote_text(name[-1])} AND database IN ({databases})")
        return next(iter(entries), None)

    def _get_current_schema(self) -> str:
        return str(self.engine.fetch_one("SELECT currentDatabase()")[0])

    def list_views(self) -> list[CatalogEntry]:
        return self._list_entries("engine = 'View' AND lower(database) != 'information_schema'")

    def _prepare_comments(self, name: TableName) -> None:
        """A table's own comment can be of any length."""

    def _write_table(self, name: TableName, select: str, comment: str, mode: Mode) -> None:
        target, text = self.quote.quote_name(*name), self.quote.quote_text(comment)
        if mode == "append":
            self._insert_select(name, select, f" SETTINGS {_ONE_BLOCK}")
            self.engine.fetch_all(f"ALTER TABLE {target} MODIFY COMMENT {text}")
            return
        if mode == "replace":
            self.check_views(name, select)
        # Unlike a plain CREATE, this fills the table before it renames it. Grants refer to the name.
        self.engine.fetch_all(
            f"CREATE OR REPLACE TABLE {target} ENGINE = MergeTree ORDER BY tuple()"
            f" AS (SELECT * FROM {select}) COMMENT {text}"
        )


class ClickHouse(DbApi):
    catalog_class = ClickHouseCatalog
    has_arrays = True
    has_temp_tables = True
    infinity = "inf"
    type_names = MappingProxyType({"DATE": "Date32", "TIMESTAMP": "DateTime64(6, 'UTC')"})

    def _get_status(self) -> None:
        """There are no transactions to end."""

    def get_columns(self, select: str) -> list[Column]:
        rows = self.fetch_all(f"DESCRIBE (SELECT * FROM {select} AS described)")
        return [Column(name, "other", type_name, type_name.startswith("Array(")) for name, type_name, *_ in rows]

    def _select_column(self, column: Column) -> str:
        expression = super()._select_column(column)
        for pattern, cast in _CASTS.items():
            if re.search(pattern, column.sql_type):
                return f"arrayMap(x -> {cast.format('x')}, {expression})" if column.is_list else cast.format(expression)
        return expression

    def get_type_name(self, arrow_type: pa.DataType) -> str:
        if hasattr(arrow_type, "value_field"):
            return f"Array({self._get_non_nullable_type(arrow_type.value_type)})"
        return f"Nullable({self._get_non_nullable_type(arrow_type)})"

    def _get_non_nullable_type(self, arrow_type: pa.DataType) -> str:
        return (
            "UInt64"
            if arrow_type == pa.uint64()
            else re.sub(r"^Nullable\((.*)\)$", r"\1", super().get_type_name(arrow_type))
        )

    def format_literal(self, value: Any) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(self.format_literal, value))}]"
        return repr(value) if isinstance(value, float) and not math.isnan(value) else super().format_literal(value)


class Chdb(ClickHouse):
    """chdb's cursor buffers the whole result as JSON, and changes settings. Its own methods give Arrow."""

    @property
    def _session(self) -> Any:
        connection = self.driver_connection
        return connection if hasattr(connection, "send_query") else connection._conn

    def _fetch_rows(self, sql: str) -> list[tuple[Any, ...]]:
        return arrow.convert_to_rows(self._session.query(strip_parentheses(sql), "ArrowTable"))

    def _fetch_batches(self, sql: str, columns: list[Column]) -> Iterator[pa.Table]:
        with self._session.send_query(sql, "ArrowStream") as chunks:
            for chunk in chunks:
                yield pa.ipc.open_stream(chunk.bytes()).read_all()


class ClickHouseConnect(ClickHouse):
    """The client of clickhouse-connect gives Arrow, where its cursor would buffer the whole result."""

    @property
    def _client(self) -> Any:
        connection = self.driver_connection
        return connection if hasattr(connection, "query_arrow_stream") else connection.client

    def _fetch_rows(self, sql: str) -> list[tuple[Any, ...]]:
        if strip_parentheses(sql).startswith(("SELECT", "DESCRIBE")):
            return list(map(tuple, self._client.query(strip_parentheses(sql)).result_rows))
        self._client.command(sql)
        return []

    def _fetch_batches(self, sql: str, columns: list[Column]) -> Iterator[pa.Table]:
        with self._client.query_arrow_stream(sql, use_strings=True) as batches:
            yield from map(pa.table, batches)
