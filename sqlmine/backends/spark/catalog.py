"""The permanent tables of a Spark session's catalogs."""

import re
from contextlib import suppress
from urllib.parse import unquote

import pyarrow as pa

from sqlmine.backends.catalog import Catalog, CatalogEntry, Mode, StorageLineage, generate_name
from sqlmine.backends.transactions import revert_on_error
from sqlmine.errors import InputError, SqlmineError
from sqlmine.templates.quoting import TableName

#: Table formats that replace a table in one step, and keep its grants.
_TRANSACTIONAL = ("delta", "iceberg")
_NAME_PART = r"(?:\w+|`(?:[^`]|``)+`)"
_TABLE_IN_PLAN = re.compile(rf"SubqueryAlias ({_NAME_PART}(?:\.{_NAME_PART})+)")


class SparkCatalog(Catalog):
    def get_entry(self, name: TableName) -> CatalogEntry | None:
        quoted, catalog = self.quote.quote_name(*name), self.engine.con.catalog
        with suppress(InputError), self.engine.translate_errors():
            if not catalog.tableExists(quoted):
                return None
            table = catalog.getTable(quoted)
            is_view = table.isTemporary or table.tableType == "VIEW"
            view_sql = self._describe_table(name).get("View Text", "") if is_view else None
            parts = (*filter(None, [table.catalog]), *(table.namespace or ()), table.name)
            return CatalogEntry(parts, view_sql, table.description, table.isTemporary)
        return None

    def list_table_names(self) -> list[str]:
        return [row[1] for row in self.engine.fetch_all("SHOW TABLES")]

    def list_views(self) -> list[CatalogEntry]:
        names = set()
        for (schema,) in self.engine.fetch_all("SHOW SCHEMAS"):
            with suppress(SqlmineError):  # Not every catalog has views, and not every schema is readable.
                listed = self.engine.fetch_all(f"SHOW VIEWS IN {schema}")
                names |= {(namespace, view) for namespace, view, is_temporary in listed if not is_temporary}
        return list(filter(None, map(self.get_entry, sorted(names))))

    def _may_use_column(self, view: CatalogEntry, column: str) -> bool:
        """A view of Spark also needs each column that its * expanded to at creation."""
        return super()._may_use_column(view, column) or column in self._describe_table(view.name)

    def get_plan_lineage(self, select: str) -> StorageLineage:
        """The files, and the tables by name, since a cached frame lists no files."""

        def inspect_plan(sql: str) -> StorageLineage:
            ((plan,),) = self.engine.con.sql(f"EXPLAIN EXTENDED {sql}").collect()
            tables = tuple(map(self.quote.split_table_name, _TABLE_IN_PLAN.findall(plan)))
            return StorageLineage(tables, tuple(map(_convert_url_to_path, self.engine.con.sql(sql).inputFiles())))

        return self.engine.run_statement(f"SELECT * FROM {select} AS listed", inspect_plan)

    def get_storage(self, entry: CatalogEntry) -> StorageLineage:
        """A table's directory, which DROP TABLE deletes with all its contents."""
        location = self._describe_table(entry.name).get("Location")
        return StorageLineage(files=(_convert_url_to_path(location),) if location else ())

    def _describe_table(self, name: TableName) -> dict[str, str]:
        return {
            key: value
            for key, value, _ in self.engine.fetch_all(f"DESCRIBE TABLE EXTENDED {self.quote.quote_name(*name)}")
        }

    def _upload_rows(self, name: str, reader: pa.RecordBatchReader) -> None:
        """A streamed upload needs `localCheckpoint`, which serverless compute may refuse."""
        self.engine.upload_rows(name, reader.read_all())

    def _write_table(self, name: TableName, select: str, comment: str, mode: Mode) -> None:
        if mode == "create":
            self._create_table(name, select, comment)
        elif mode == "append":
            self._append_rows(name, select, comment)
        else:
            self.check_views(name, select)
            provider = self._describe_table(name).get("Provider", "").lower()
            if provider in _TRANSACTIONAL:
                definition = f"USING {provider} COMMENT {self.quote.quote_text(comment)} AS {select}"
                self.engine.fetch_all(f"CREATE OR REPLACE TABLE {self.quote.quote_name(*name)} {definition}")
            else:
                self._swap_table(name, select, comment)

    def _create_table(self, name: TableName, select: str, comment: str) -> None:
        self.engine.fetch_all(
            f"CREATE TABLE {self.quote.quote_name(*name)} COMMENT {self.quote.quote_text(comment)} AS {select}"
        )

    def _append_rows(self, name: TableName, select: str, comment: str) -> None:
        """Spark has no transactions. The comment is written first, because only it can be reverted."""
        previous_comment, row_count = self._get_comment(name), self._count_rows(name)

        def restore_comment() -> None:
            if self._count_rows(name) == row_count:
                self._set_comment(name, previous_comment)

        with revert_on_error(restore_comment):
            self._set_comment(name, comment)
            self._insert_select(name, select)

    def _swap_table(self, name: TableName, select: str, comment: str) -> None:
        """Write a staging table and rename it, so that a failure leaves the old table intact."""
        staging_table, backup_table = ((*name[:-1], generate_name(role)) for role in ("new", "old"))

        def restore_table() -> None:
            if not self.get_entry(name):
                self._rename_table(backup_table, name)
            self._drop_tables(staging_table, backup_table)

        with revert_on_error(restore_table):
            self._create_table(staging_table, select, comment)
            self._rename_table(name, backup_table)
            self._rename_table(staging_table, name)
        self._drop_tables(backup_table)

    def _rename_table(self, name: TableName, new_name: TableName) -> None:
        quoted = self.quote.quote_name(*name)
        try:
            self.engine.fetch_all(f"ALTER TABLE {quoted} RENAME TO {self.quote.quote_name(*new_name[-2:])}")
        except SqlmineError:  # Some catalogs, such as AWS Glue, cannot rename.
            self._create_table(new_name, f"SELECT * FROM {quoted}", self._get_comment(name))
            self._drop_tables(name)

    def _drop_tables(self, *names: TableName) -> None:
        for name in names:
            self.engine.fetch_all(f"DROP TABLE IF EXISTS {self.quote.quote_name(*name)}")

    def _count_rows(self, name: TableName) -> int:
        return int(self.engine.fetch_one(f"SELECT count(*) FROM {self.quote.quote_name(*name)}")[0])

    def _get_comment(self, name: TableName) -> str:
        entry = self.get_entry(name)
        return (entry and entry.comment) or ""


def _convert_url_to_path(url: str) -> str:
    return unquote(re.sub("^file:(//)?", "", url))
