"""The permanent tables of a PostgreSQL database."""

import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from sqlmine.backends.catalog import Catalog, CatalogEntry, Mode, StorageLineage, generate_name
from sqlmine.errors import InputError
from sqlmine.templates.quoting import TableName

_MAX_NAME_BYTES = 63
_RELATIONS = (
    "FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f')"
)


_GRANTED_COLUMNS = (
    "(SELECT array_agg(attname::text ORDER BY attnum) FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0"
    " AND NOT has_table_privilege(c.oid, 'SELECT') AND has_column_privilege(c.oid, attnum, 'SELECT'))"
)


class PostgresCatalog(Catalog):
    def get_entry(self, name: TableName) -> CatalogEntry | None:
        schema_filter = (
            f"n.nspname = {self.quote.quote_text(name[-2])}" if len(name) > 1 else "pg_table_is_visible(c.oid)"
        )
        database_filter = f" AND current_database() = {self.quote.quote_text(name[0])}" if len(name) == 3 else ""
        rows = self.engine.fetch_all(
            "SELECT n.nspname::text, c.relname::text, pg_get_viewdef(c.oid), obj_description(c.oid, 'pg_class'),"
            f" c.relpersistence = 't', {_GRANTED_COLUMNS} {_RELATIONS}"
            f" AND c.relname::text = {self.quote.quote_text(name[-1])} AND {schema_filter}{database_filter}"
        )
        return next((CatalogEntry((schema, table), *rest) for schema, table, *rest in rows), None)

    def list_table_names(self) -> list[str]:
        display_name = "CASE WHEN pg_table_is_visible(c.oid) THEN '' ELSE n.nspname || '.' END || c.relname"
        user_schema_filter = "n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'"
        return self.engine.fetch_column(f"SELECT {display_name} {_RELATIONS} AND {user_schema_filter} ORDER BY 1")

    def get_routine_bodies(self, names: Collection[str]) -> list[str]:
        return self.engine.fetch_column(
            "SELECT pg_get_functiondef(oid) FROM pg_proc WHERE prokind = 'f'"
            " AND pronamespace <> 'pg_catalog'::regnamespace"
            f" AND lower(proname) IN ({', '.join(map(self.quote.quote_text, names))})"
        )

    def get_storage(self, entry: CatalogEntry) -> StorageLineage:
        """Partitions and inheritance children, and the target of a foreign table, which may be on this server."""
        table = self._get_oid_sql(entry.name)
        rows = self.engine.fetch_all(
            f"SELECT n.nspname::text, c.relname::text {_RELATIONS} AND ("
            f" c.oid IN (SELECT inhrelid FROM pg_inherits WHERE inhparent = {table})"
            f" OR EXISTS (SELECT FROM pg_foreign_table f JOIN pg_class own ON own.oid = f.ftrelid"
            f" LEFT JOIN LATERAL pg_options_to_table(f.ftoptions) o ON o.option_name = 'table_name'"
            f" WHERE f.ftrelid = {table} AND c.relname = coalesce(o.option_value, own.relname)))"
        )
        return StorageLineage(tuple(rows))

    @contextmanager
    def lock_for_save(self, name: TableName) -> Iterator[None]:
        """An advisory lock also covers a table that does not exist yet. It is released with the transaction."""
        key = zlib.crc32(f"sqlmine {name[-1].lower()}".encode())
        self.engine.fetch_all(f"SELECT 1 FROM pg_advisory_xact_lock({key})")
        yield

    def _write_table(self, name: TableName, select: str, comment: str, mode: Mode) -> None:
        if len(name[-1].encode()) > _MAX_NAME_BYTES:
            raise InputError(f"PostgreSQL would truncate the name {name[-1]!r} to {_MAX_NAME_BYTES} bytes. Shorten it.")
        if mode == "create":
            self.engine.fetch_all(f"CREATE TABLE {self.quote.quote_name(*name)} AS {select}")
        elif mode == "replace":
            self._replace_in_place(name, select)
        else:
            self._insert_select(name, select)
        self._set_comment(name, comment)

    def _replace_in_place(self, name: TableName, select: str) -> None:
        """Replace the rows in place, which preserves grants, views, indexes and policies."""
        target, staging_table = self.quote.quote_name(*name), generate_name("draft")
        self._check_foreign_keys(name)
        is_plain, has_row_security = self.engine.fetch_one(
            "SELECT relkind = 'p' OR (relkind = 'r' AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid)),"
            f" row_security_active(c.oid) FROM pg_class c WHERE c.oid = {self._get_oid_sql(name)}"
        )
        if has_row_security:
            raise InputError(f"Row security on {name[-1]!r} applies to this role, so a replace might keep old rows.")
        if not is_plain:
            raise InputError(f"The rows of {name[-1]!r} are stored in other tables, which .save does not replace.")
        self.engine.fetch_all(f"CREATE TEMP TABLE {staging_table} AS {select}")
        old_types, new_types = self.get_column_types(name), self.get_column_types(("pg_temp", staging_table))
        changes = [f"DROP COLUMN {column}" for column in old_types if column not in new_types]
        changes += [f"ADD COLUMN {column} {new_types[column]}" for column in new_types if column not in old_types]
        changes += [
            f"ALTER COLUMN {c} TYPE {new_types[c]} USING NULL"
            for c in new_types
            if old_types.get(c, new_types[c]) != new_types[c]
        ]
        try:
            # TRUNCATE would show an empty table to readers with an older snapshot.
            self.engine.fetch_all(f"DELETE FROM {target}")
            if changes:
                self.engine.fetch_all(f"ALTER TABLE {target} {', '.join(changes)}")
            self._insert_select(name, f"(SELECT * FROM pg_temp.{staging_table})")
        except InputError as error:
            raise InputError(f"{name[-1]!r} cannot be replaced, and is unchanged. {error}") from error
        self.engine.drop_temp_objects([staging_table])

    def _list_referencing_tables(self, name: TableName) -> list[str]:
        return self.engine.fetch_column(
            "SELECT conrelid::regclass::text FROM pg_constraint, pg_class c WHERE conrelid <> confrelid"
            " AND confrelid IN (SELECT c.oid UNION SELECT relid FROM pg_partition_tree(c.oid))"
            f" AND c.oid = {self._get_oid_sql(name)} ORDER BY 1"
        )

    def get_column_types(self, name: TableName) -> dict[str, str]:
        """Each quoted column with its exact type and collation."""
        rows = self.engine.fetch_all(
            "SELECT attname::text, format_type(atttypid, atttypmod)"
            " || CASE WHEN attcollation = 0 THEN '' ELSE ' COLLATE ' || attcollation::regcollation END"
            f" FROM pg_attribute WHERE attrelid = {self._get_oid_sql(name)}"
            " AND attnum > 0 AND NOT attisdropped ORDER BY attnum"
        )
        return {self.quote.quote_name(column): sql_type for column, sql_type in rows}

    def _get_oid_sql(self, name: TableName) -> str:
        """SQL for the table's OID. Unlike a cast to regclass, it needs no privilege on the schema."""
        quoted_schema = self.quote.quote_text(self.quote.quote_name(name[-2]))
        schema = "pg_my_temp_schema()" if name[-2] == "pg_temp" else f"to_regnamespace({quoted_schema})"
        return (
            f"(SELECT oid FROM pg_class WHERE relnamespace = {schema} AND relname = {self.quote.quote_text(name[-1])})"
        )
