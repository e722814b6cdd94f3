"""PostgreSQL through any driver: errors, types, reading and uploading. It runs only SELECT until a result is saved."""

import importlib.util
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

import pyarrow as pa
import pyarrow.compute as pc
lazy import adbc_driver_postgresql.dbapi as adbc
lazy import psycopg
lazy import psycopg2.extensions
lazy import pyarrow.csv

from sqlmine.backends.catalog import Catalog
from sqlmine.backends.executor import Column, Kind
from sqlmine.backends.postgres.catalog import PostgresCatalog
from sqlmine.backends.redaction import redact_secrets
from sqlmine.backends.remote import arrow
from sqlmine.backends.remote.dbapi import BATCH_ROWS, DbApi
from sqlmine.backends.transactions import enclose_block
from sqlmine.backends.wrappers import get_libraries
from sqlmine.errors import EngineError, InputError, SqlmineError
from sqlmine.templates.fragments import Sql
from sqlmine.templates.quoting import Quoter

#: The types that all drivers convert alike. The others are read as text.
_ARROW_TYPES = {
    "smallint": pa.int16(), "integer": pa.int32(), "bigint": pa.int64(), "real": pa.float32(),
    "double precision": pa.float64(), "boolean": pa.bool_(), "date": pa.date32(), "bytea": pa.binary(),
    "timestamp without time zone": pa.timestamp("us"), "timestamp with time zone": pa.timestamp("us", "UTC"),
}  # fmt: skip
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("smallint", "integer", "bigint"), "integer"),
    **dict.fromkeys(("real", "double precision"), "float"),
    "numeric": "decimal",
    "boolean": "boolean",
}
_INPUT_ERROR_CLASSES = ("0A", "21", "22", "23", "2B", "3F", "42")


class PostgresQuoter(Quoter):
    def quote_text(self, value: str) -> Sql:
        """An E string reads the same whatever standard_conforming_strings is."""
        return (
            Sql("E" + super().quote_text(value.replace("\\", "\\\\"))) if "\\" in value else super().quote_text(value)
        )

    def quote_value(self, value: object, sql_type: str) -> Sql:
        return super().quote_value(f"\\x{value.hex()}" if isinstance(value, bytes) else value, sql_type)


class PostgresAdapter(DbApi):
    catalog_class: ClassVar[type[Catalog]] = PostgresCatalog
    has_temp_tables = True
    has_savepoints = True
    is_atomic = True
    quoter = PostgresQuoter

    def _create_cursor(self) -> Any:
        connection, libraries = self.driver_connection, get_libraries(self.driver_connection)
        if "psycopg" in libraries:
            return psycopg.ClientCursor(connection, row_factory=psycopg.rows.tuple_row)
        if "psycopg2" in libraries:
            return connection.cursor(cursor_factory=psycopg2.extensions.cursor)
        return connection.cursor()

    def _translate_error(self, error: Exception) -> SqlmineError | None:
        fields = _get_error_fields(error)
        if not (sqlstate := fields.get("C")):
            return super()._translate_error(error)
        cause = redact_secrets(fields.get("M") or " ".join(str(error).split()), self.url)
        if sqlstate == "25006" or (sqlstate == "42501" and "temporary" in cause):
            return EngineError(
                f"PostgreSQL allows no tables to be made here ({cause}). Mining in place and .save need the TEMP"
                ' privilege, and cannot run on a standby or in a read-only transaction. Mine with compute="local"'
                " (--compute local), which only reads, and keep the result with .write."
            )
        # For a dependency error, the detail names the dependent objects; the hint only suggests CASCADE.
        detail = redact_secrets(fields.get("D" if sqlstate[:2] in ("2B", "0A") else "H") or "", self.url)
        error_class = InputError if sqlstate[:2] in _INPUT_ERROR_CLASSES else EngineError
        return error_class(f"PostgreSQL: {cause}. {detail}".strip())

    # Reading

    def get_columns(self, select: str) -> list[Column]:
        names = [column.name for column in super().get_columns(select)]
        aliases = [f"column_{n}" for n in range(len(names))]
        # The outer join returns one row of typed NULLs, and coalesce resolves a domain to its base type.
        type_calls = ", ".join(f"pg_typeof(coalesce({alias}, NULL))" for alias in aliases)
        type_ids = (
            f"SELECT ARRAY[{type_calls}] FROM (SELECT) AS one"
            f" LEFT JOIN (SELECT * FROM {select} AS described LIMIT 0) AS s({', '.join(aliases)}) ON false"
        )
        types = self.fetch_all(
            "SELECT format_type(e.oid, NULL), e.typcategory::text, t.typcategory::text"
            f" FROM unnest(({type_ids})) WITH ORDINALITY AS c(type_id, n) JOIN pg_type t ON t.oid = c.type_id"
            " JOIN pg_type e ON e.oid = CASE WHEN t.typcategory = 'A' THEN t.typelem ELSE t.oid END ORDER BY c.n"
        )
        return [
            Column(name, "text" if element_category == "S" else _KINDS.get(element, "other"), element, category == "A")
            for name, (element, element_category, category) in zip(names, types, strict=True)
        ]

    def _select_column(self, column: Column) -> str:
        cast = "" if column.sql_type in _ARROW_TYPES else "::text[]" if column.is_list else "::text"
        return super()._select_column(column) + cast

    def _fetch_batches(self, sql: str, columns: list[Column]) -> Iterator[pa.Table]:
        if "adbc_driver_manager" in get_libraries(self.driver_connection):
            batches = super()._fetch_batches(sql, columns)
        elif self.url and importlib.util.find_spec("adbc_driver_postgresql"):
            batches = self._stream_with_adbc(sql, columns)
        else:
            batches = self._stream_with_cursor(sql, columns)
        for batch in batches:
            arrays = [
                self._parse_numerics(array.combine_chunks()) if column.kind == "decimal" else array
                for column, array in zip(columns, batch.columns, strict=True)
            ]
            yield pa.table(arrays, names=batch.column_names)

    def _parse_numerics(self, texts: pa.Array) -> pa.Array:
        if pa.types.is_list(texts.type):
            return pa.ListArray.from_arrays(texts.offsets, self._parse_numerics(texts.values), mask=texts.is_null())
        # An engine that mines reads only results, in which NaN may be an item or a group.
        return arrow.parse_decimals(texts, nan_as_null=not self.can_mine)

    def _stream_with_adbc(self, sql: str, columns: list[Column]) -> Iterator[pa.Table]:
        """Stream Arrow batches over a separate ADBC connection.

        This is valid only if `con` was a URL: a caller's
        connection may have temp tables, uncommitted rows, a role, or settings that policies read.
        """
        try:
            con = adbc.connect(self.url, autocommit=True)
        except adbc.Error:  # The role may be allowed one connection only.
            yield from self._stream_with_cursor(sql, columns)
            return
        # The first connection must hold no lock meanwhile, behind which another session could block the second.
        with con, con.cursor() as cursor, enclose_block(self.fetch_all, ["COMMIT"], ["BEGIN"], ["BEGIN"]):
            cursor.execute("SET client_encoding = 'UTF8'")
            cursor.execute(sql)
            reader = cursor.fetch_record_batch()
            yield reader.schema.empty_table()
            yield from map(pa.table, reader)

    def _stream_with_cursor(self, sql: str, columns: list[Column]) -> Iterator[pa.Table]:
        """Use a server-side cursor, as libpq would buffer the whole result."""
        elements = [_ARROW_TYPES.get(column.sql_type, pa.string()) for column in columns]
        types = [pa.list_(element) if c.is_list else element for c, element in zip(columns, elements, strict=True)]
        self._fetch_rows(f"DECLARE sqlmine_rows NO SCROLL CURSOR FOR {sql}")
        while True:
            with self._open_cursor(f"FETCH {BATCH_ROWS} FROM sqlmine_rows") as cursor:
                rows = cursor.fetchall()
            arrays = [pa.array([row[n] for row in rows], data_type) for n, data_type in enumerate(types)]
            yield pa.table(arrays, names=[column.name for column in columns])
            if len(rows) < BATCH_ROWS:
                break
        self._fetch_rows("CLOSE sqlmine_rows")

    # Writing

    def get_type_name(self, data_type: pa.DataType) -> str:
        if hasattr(data_type, "value_field"):
            return f"{self.get_type_name(data_type.value_type)}[]"
        if pa.types.is_timestamp(data_type) and data_type.tz:
            return "timestamptz"
        exact_name = next((name for name, known in _ARROW_TYPES.items() if known == data_type), None)
        return exact_name or super().get_type_name(data_type)

    def format_literal(self, value: Any) -> str:
        """An untyped string literal, which PostgreSQL coerces to the column's type."""
        return super().format_literal(None if value is None else str(value))

    def _insert_batches(self, name: str, batches: Iterable[pa.RecordBatch]) -> None:
        literals = (pa.record_batch(list(map(_format_literals, b.columns)), b.schema.names) for b in batches)
        if "psycopg" in get_libraries(self.driver_connection):
            self.copy_in(f"COPY {name} FROM STDIN (FORMAT csv, ENCODING 'UTF8')", map(_encode_csv, literals))
        else:
            super()._insert_batches(name, literals)

    def copy_in(self, sql: str, chunks: Iterable[bytes | memoryview]) -> None:
        """Run a COPY FROM STDIN on psycopg."""
        with self._create_cursor() as cursor, cursor.copy(sql) as stream:
            for chunk in chunks:
                stream.write(chunk)


def _get_error_fields(error: Exception) -> dict[str, Any]:
    """The protocol's fields: C is the SQLSTATE, M the message, D the detail and H the hint."""
    if diag := getattr(error, "diag", None):  # psycopg, psycopg2
        return {"C": diag.sqlstate, "M": diag.message_primary, "D": diag.message_detail, "H": diag.message_hint}
    if error.args and isinstance(error.args[0], dict):  # pg8000
        return error.args[0]
    return {"C": getattr(error, "sqlstate", None)}


def _encode_csv(batch: pa.RecordBatch) -> memoryview:
    sink = pa.BufferOutputStream()
    pyarrow.csv.write_csv(batch, sink, pyarrow.csv.WriteOptions(include_header=False))
    return memoryview(sink.getvalue()).cast("B")


def _format_literals(values: pa.Array) -> pa.Array:
    """Format lists as array literals, such as {"a","b"}, and bytes as hexadecimal. Other types are unchanged."""
    if pa.types.is_binary(values.type):
        validity, offsets, data = values.buffers()
        hex_offsets = pc.multiply(
            pa.Array.from_buffers(pa.int32(), values.offset + len(values) + 1, [None, offsets]), 2
        )
        buffers = [validity, hex_offsets.cast(pa.int32()).buffers()[1], pa.py_buffer(data.hex())]
        digits = pa.Array.from_buffers(pa.string(), len(values), buffers, offset=values.offset)
        return pc.binary_join_element_wise("\\x", digits, "")
    if not hasattr(values.type, "value_field"):
        return values
    escaped = pc.replace_substring_regex(_format_literals(values.flatten()).cast(pa.string()), r'["\\]', r"\\\0")
    elements = pc.binary_join_element_wise('"', escaped, '"', "").fill_null("NULL")
    lengths = pc.list_value_length(values).fill_null(0).cast(pa.int32())
    offsets = pa.concat_arrays([pa.array([0], pa.int32()), pc.cumulative_sum(lengths)])
    lists = pa.ListArray.from_arrays(offsets, elements, mask=values.is_null())
    return pc.binary_join_element_wise("{", pc.binary_join(lists, ","), "}", "")
