"""The permanent tables of a warehouse that may lack comments, arrays and transactions."""

import sys
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from datetime import UTC, datetime

import pyarrow as pa
import sqlglot
from sqlglot import exp

from sqlmine.backends.catalog import MINED_AT, Catalog, CatalogEntry, Mode, StorageLineage, generate_name
from sqlmine.backends.executor import Column
from sqlmine.backends.remote import arrow
from sqlmine.backends.remote.connection import WITHOUT_TRANSACTIONS, RemoteConnection
from sqlmine.backends.sharing import SharedConnection
from sqlmine.backends.transactions import enclose_block
from sqlmine.errors import InputError
from sqlmine.templates.fragments import Sql
from sqlmine.templates.quoting import TableName

#: The table that stores the comments of the saved results in its schema.
COMMENTS_TABLE = "sqlmine_saved"
_COMMENT_COLUMNS = {"table_name": pa.string(), "revision": pa.int64(), "description": pa.string()}
_SYSTEM_SCHEMAS = ("information_schema", "performance_schema", "mysql", "sys", "system")
_PORTABLE_TYPES = ("DATE", "TIMESTAMP", "HUGEINT")


class DbApiCatalog(Catalog):
    engine: RemoteConnection

    # Finding tables

    def get_entry(self, name: TableName) -> CatalogEntry | None:
        entry = self._find_entry(name)
        if entry is None or entry.view_sql or entry.is_temporary:
            return entry
        return replace(entry, comment=self._get_comment(entry))

    def _find_entry(self, name: TableName) -> CatalogEntry | None:
        """Without an information schema, a name that can be read might be a view, and is treated as one."""
        with suppress(InputError):
            return self._query_information_schema(name)
        with suppress(InputError):
            self.engine.get_columns(self.quote.quote_name(*name))
            return CatalogEntry(name, view_sql="")
        return None

    def _query_information_schema(self, name: TableName) -> CatalogEntry | None:
        schema = name[-2] if len(name) > 1 else self._get_current_schema()
        if not schema and self.quote.dialect == "bigquery":  # There is no default dataset.
            return None
        tables_view = f"{self._quote_information_schema((*name[:-2], schema))}.TABLES"
        rows = self.engine.fetch_all(
            f"SELECT table_schema, table_name, table_type FROM {tables_view}"
            f" WHERE lower(table_name) = lower({self.quote.quote_text(name[-1])})"
        )
        for found_schema, table, table_type in sorted(rows, key=lambda row: row[1] != name[-1]):
            if self._is_same_identifier(found_schema, schema) and self._is_same_identifier(table, name[-1]):
                found = (*name[:-2], found_schema, table)
                return CatalogEntry(found, self._get_view_sql(found) if "VIEW" in table_type.upper() else None)
        return None

    def _get_view_sql(self, name: TableName) -> str:
        rows = self.engine.fetch_all(
            f"SELECT view_definition FROM {self._quote_information_schema(name[:-1])}.VIEWS"
            f" WHERE table_schema = {self.quote.quote_text(name[-2])}"
            f" AND table_name = {self.quote.quote_text(name[-1])}"
        )
        return "".join(sql or "" for (sql,) in rows)

    def _quote_information_schema(self, schema: TableName) -> str:
        """BigQuery has one for each schema, and the others one for each database."""
        owner = schema if self.quote.dialect == "bigquery" else schema[:-1]
        return ".".join([*map(self.quote.quote_name, owner), "INFORMATION_SCHEMA"])

    def _get_current_schema(self) -> str:
        current = "@@dataset_id" if self.quote.dialect == "bigquery" else exp.CurrentSchema().sql(self.quote.dialect)
        return self.engine.fetch_one(f"SELECT {current}")[0] or ""

    def _is_same_identifier(self, found: str, requested: str) -> bool:
        return self.quote.is_same_name((found,), (requested,))

    def list_table_names(self) -> list[str]:
        with suppress(InputError):
            current = self._get_current_schema()
            rows = self.engine.fetch_all(
                f"SELECT table_schema, table_name FROM {self._quote_information_schema((current,))}.TABLES"
                f" WHERE lower(table_schema) NOT IN {_SYSTEM_SCHEMAS}"
            )
            return sorted(table if schema == current else f"{schema}.{table}" for schema, table in rows)
        return []

    def get_storage(self, entry: CatalogEntry) -> StorageLineage:
        """A view whose text is hidden from this user is assumed to read every table except saved results."""
        if entry.view_sql != "":
            return StorageLineage()
        tables = filter(None, map(self.match_table, self.list_table_names()))
        return StorageLineage(tuple(table.name for table in tables if table.view_sql is None and not _is_result(table)))

    # Comments

    def _find_comments(self, name: TableName) -> CatalogEntry | None:
        """The table of comments in the schema of the table `name`."""
        variants = dict.fromkeys([self.quote.fold_case(COMMENTS_TABLE), COMMENTS_TABLE])
        return next(filter(None, (self._find_entry((*name[:-1], variant)) for variant in variants)), None)

    def _quote_comment_columns(self, comments: TableName) -> list[Sql]:
        return [self.quote.quote_name(name.upper() if comments[-1].isupper() else name) for name in _COMMENT_COLUMNS]

    def _get_comment(self, entry: CatalogEntry) -> str | None:
        """A comment has its table's name as the user typed it, which the database may store in another case."""
        if (comments := self._find_comments(entry.name)) is None:
            return None
        table = self.quote.quote_name(*comments.name)
        name, revision, description = self._quote_comment_columns(comments.name)
        rows = self.engine.fetch_all(
            f"SELECT {name}, {description} FROM {table}"
            f" WHERE lower({name}) = lower({self.quote.quote_text(entry.name[-1])})"
            f" AND {revision} IN (SELECT max({revision}) FROM {table} GROUP BY {name}) ORDER BY {revision} DESC"
        )
        return next((text for typed_name, text in rows if self._is_same_identifier(entry.name[-1], typed_name)), None)

    def _prepare_comments(self, name: TableName) -> None:
        if not self._find_comments(name):
            self._create_comments((*name[:-1], self.quote.fold_case(COMMENTS_TABLE)))

    def _create_comments(self, comments: TableName, condition: str = "") -> None:
        types = map(self.engine.get_type_name, _COMMENT_COLUMNS.values())
        columns = ", ".join(map(" ".join, zip(self._quote_comment_columns(comments), types, strict=True)))
        self.engine.fetch_all(f"CREATE TABLE {condition}{self.quote.quote_name(*comments)} ({columns})")

    def _set_comment(self, name: TableName, comment: str) -> None:
        """The table is append-only, as some warehouses have no UPDATE."""
        entry = self._find_comments(name) if self.quote.fold_case(COMMENTS_TABLE) != COMMENTS_TABLE else None
        comments = entry.name if entry else (*name[:-1], COMMENTS_TABLE)
        table, revision = self.quote.quote_name(*comments), self._quote_comment_columns(comments)[1]
        self.engine.fetch_all(
            f"INSERT INTO {table} SELECT {self.quote.quote_text(name[-1])}, coalesce(max({revision}), 0) + 1,"
            f" {self.quote.quote_text(comment)} FROM {table}"
        )

    # Saving

    def save_table(self, name: TableName, engine: SharedConnection, select: Sql, comment: str, mode: Mode) -> None:
        """The rows go to a staging table first, so that one statement or transaction can publish them all."""
        self._check_can_save()
        if name[-1].lower() == COMMENTS_TABLE:
            raise InputError(f"{COMMENTS_TABLE} is where sqlmine describes saved results. Choose another name.")
        staging_table = self.quote.quote_name(
            *(() if self.engine.has_temp_tables else name[:-1]), generate_name("draft")
        )
        expressions = ", ".join(
            f"{self._serialize_column(engine, column)} AS {engine.quote.quote_name(self._fold_column(column.name))}"
            for column in engine.get_columns(select)
        )
        with self._drop_on_exit(staging_table):
            with engine.open_session():  # Its end closes the stream.
                self.engine.upload_rows(
                    staging_table, engine.stream_batches(f"SELECT {expressions} FROM {select} AS saved")
                )
            self._prepare_comments(name)
            self._write_table(name, staging_table, comment, mode)

    def _check_can_save(self) -> None:
        if self.quote.dialect == "athena":
            raise InputError(".save does not support Athena, which has no plain CREATE TABLE. Use .write(path).")
        if self.engine.status == "active" and not self.engine.has_savepoints:
            raise InputError(
                f"The connection has an open transaction, which a save to {self.engine.title} would commit."
                " Commit it or roll it back first, or connect in autocommit mode."
            )

    def _fold_column(self, name: str) -> str:
        """A lower-case column is stored such that SQL can name it without quotes."""
        return self.quote.fold_case(name) if name.islower() else name

    def _serialize_column(self, engine: SharedConnection, column: Column) -> str:
        """SQL on the local engine for a column, in a type that every warehouse has."""
        expression = engine.quote.quote_name(column.name)
        if column.name == MINED_AT and column.sql_type == "TIMESTAMP WITH TIME ZONE":
            return f"make_timestamp(epoch_us({expression}))"
        as_json = column.is_list and not self.engine.has_arrays
        # A number in JSON is read as a float, so other types are cast to text.
        is_portable = column.kind in ("integer", "boolean") if as_json else column.kind != "other"
        if not is_portable and (as_json or column.sql_type not in _PORTABLE_TYPES):
            expression = Sql(f"CAST({expression} AS {'VARCHAR[]' if column.is_list else 'VARCHAR'})")
        return f"CAST(to_json({expression}) AS VARCHAR)" if as_json else expression

    def _write_table(self, name: TableName, select: str, comment: str, mode: Mode) -> None:
        """`select` is the name of the staging table."""
        if mode == "create":
            # The comment is written first: it is harmless if the CREATE then fails.
            with self._use_transaction():
                self._set_comment(name, comment)
            self._create_table(name, select)
        elif mode == "append":
            with self._use_transaction():
                self._insert_select(name, select)
                self._set_comment(name, comment)
        else:
            self._check_foreign_keys(name)
            self.check_views(name, select)
            self._replace_table(name, select, comment)

    def _create_table(self, name: TableName, staging_table: str, command: str = "CREATE") -> None:
        statement = f"{command} TABLE {self.quote.quote_name(*name)} AS SELECT * FROM {staging_table}"
        self.engine.fetch_all(sqlglot.transpile(statement, self.quote.dialect)[0])

    def _replace_table(self, name: TableName, staging_table: str, comment: str) -> None:
        target = self.quote.quote_name(*name)
        can_refill = self.quote.dialect not in WITHOUT_TRANSACTIONS
        if not can_refill or self.engine.get_columns(target) != self.engine.get_columns(staging_table):
            self._swap_table(name, staging_table)
            self._set_comment(name, comment)
            return
        # Replace the rows in place, which preserves grants, views and indexes.
        with self._use_transaction():
            self.engine.fetch_all(f"DELETE FROM {target}")
            self._insert_select(name, staging_table)
            self._set_comment(name, comment)

    def _swap_table(self, name: TableName, staging_table: str) -> None:
        """Replace the table atomically, including its columns."""
        if self.quote.dialect not in WITHOUT_TRANSACTIONS:
            raise InputError(
                f"{name[-1]!r} has other columns than this result, and {self.engine.title} cannot change them"
                " and keep its grants in one step. Drop the table, or choose another name."
            )
        self._create_table(name, staging_table, "CREATE OR REPLACE")

    def _use_transaction(self) -> AbstractContextManager[None]:
        """With an unknown transaction status, a COMMIT might end the caller's transaction."""
        if self.quote.dialect in WITHOUT_TRANSACTIONS or self.engine.is_atomic or self.engine.status != "idle":
            return nullcontext()
        return enclose_block(
            self.engine.fetch_all, [exp.Transaction().sql(self.quote.dialect)], ["COMMIT"], ["ROLLBACK"]
        )

    # Loading

    def read_table(
        self, entry: CatalogEntry, engine: SharedConnection, columns: list[Column], mined_at: datetime | None
    ) -> pa.Table:
        stored = {column.name for column in self.engine.get_columns(self.quote.quote_name(*entry.name))}

        def quote_column(name: str) -> str:
            return f"saved.{self.quote.quote_name(name if name in stored else self._fold_column(name))}"

        expressions = ", ".join(
            f"{quote_column(column.name)} AS {self.quote.quote_name(column.name)}" for column in columns
        )
        select = f"SELECT {expressions} FROM {self.quote.quote_name(*entry.name)} AS saved"
        if mined_at:
            timestamp = self.engine.format_literal(mined_at.astimezone(UTC).replace(tzinfo=None))
            select += f" WHERE {quote_column(MINED_AT)} = {timestamp}"
        deserialized = ", ".join(
            f"{self._deserialize_column(engine, c)} AS {engine.quote.quote_name(c.name)}" for c in columns
        )
        batch_view, batches = f"{generate_name('batch')}_view", []
        for batch in self.engine.iterate_batches(f"({select})"):
            engine.upload_rows(batch_view, batch)
            batches.append(engine.to_arrow(f"SELECT {deserialized} FROM {batch_view}"))
            engine.drop_temp_objects([batch_view])
        return arrow.concatenate_tables(batches)

    def _deserialize_column(self, engine: SharedConnection, column: Column) -> str:
        """The reverse of `_serialize_column`. The type is parsed, as it comes from a table that others may write to."""
        expression: str = engine.quote.quote_name(column.name)
        saved_type = f"{column.sql_type}[]" if column.is_list else column.sql_type
        try:
            sql_type = exp.DataType.build(saved_type, dialect="duckdb").sql("duckdb")
        except sqlglot.errors.SqlglotError:
            raise InputError(f"The saved description has been changed: {column.sql_type!r} is not a type.") from None
        if column.is_list and not self.engine.has_arrays:
            expression = f"from_json(CAST({expression} AS VARCHAR), '[\"VARCHAR\"]')"
        elif column.kind == "float" and not self.engine.infinity:
            largest = f"CAST('{sys.float_info.max!r}' AS DOUBLE)"
            is_infinite = f"abs(CAST({expression} AS DOUBLE)) = {largest}"
            expression = f"IF({is_infinite}, sign({expression}) * CAST('inf' AS DOUBLE), {expression})"
        return f"CAST({expression} AS {sql_type})"


def _is_result(table: CatalogEntry) -> bool:
    return "sqlmine_format" in (table.comment or "")
