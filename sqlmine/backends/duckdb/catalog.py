"""The permanent tables of a DuckDB database and of those attached to it."""

from collections.abc import Collection

from sqlmine.backends.catalog import Catalog, CatalogEntry, Mode, build_broken_view_error
from sqlmine.errors import InputError, SqlmineError, suggest_choice
from sqlmine.templates.quoting import TableName

_RELATIONS_QUERY = (
    "SELECT database_name, schema_name, table_name AS name, NULL AS sql, comment FROM duckdb_tables()"
    " UNION ALL SELECT database_name, schema_name, view_name, sql, comment FROM duckdb_views() WHERE NOT internal"
)


class DuckDBCatalog(Catalog):
    """A private database has no user tables or macros, so its catalog is not queried."""

    def get_entry(self, name: TableName) -> CatalogEntry | None:
        if self.engine.is_private:
            return None
        rows = self.engine.fetch_all(
            f"SELECT *, in_search_path(database_name, schema_name), current_database() FROM ({_RELATIONS_QUERY})"
            f" WHERE lower(name) = lower({self.quote.quote_text(name[-1])})"
            " ORDER BY database_name = 'temp' DESC, list_position(current_schemas(false), schema_name) ASC NULLS LAST,"
            " database_name = current_database() DESC"
        )
        for database, schema, table, view_sql, comment, in_path, current_database in rows:
            full_qualifier = (database, schema)
            qualifiers: list[TableName] = [full_qualifier, ()] if in_path else [full_qualifier]
            if in_path or database == current_database:
                qualifiers.append((schema,))
            if in_path or schema == "main":
                qualifiers.append((database,))
            if any(self.quote.is_same_name((*qualifier, table), name) for qualifier in qualifiers):
                return CatalogEntry((database, schema, table), view_sql, comment, database == "temp")
        return None

    def list_table_names(self) -> list[str]:
        if self.engine.is_private:
            return []
        display_name = "IF(in_search_path(database_name, schema_name), '', schema_name || '.') || name"
        return self.engine.fetch_column(f"SELECT {display_name} FROM ({_RELATIONS_QUERY}) ORDER BY 1 ASC")

    def list_views(self) -> list[CatalogEntry]:
        rows = self.engine.fetch_all(
            f"SELECT database_name, schema_name, name, sql FROM ({_RELATIONS_QUERY}) WHERE sql NOT NULL"
        )
        return [CatalogEntry(tuple(name), sql) for *name, sql in rows]

    def get_routine_bodies(self, names: Collection[str]) -> list[str]:
        if self.engine.is_private:
            return []
        return self.engine.fetch_column(
            "SELECT macro_definition FROM duckdb_functions() WHERE NOT internal AND macro_definition NOT NULL"
            f" AND lower(function_name) IN ({', '.join(map(self.quote.quote_text, names))})"
        )

    def _write_table(self, name: TableName, select: str, comment: str, mode: Mode) -> None:
        name = self._resolve_writable_name(name)
        target = self.quote.quote_name(*name)
        dependent_views = []
        if mode == "replace":
            self._check_foreign_keys(name)
            dependent_views = self._list_dependent_views(name, select)
        statements = {
            "create": f"CREATE TABLE {target} AS {select}",
            "replace": f"CREATE OR REPLACE TABLE {target} AS {select}",
            "append": f"INSERT INTO {target} BY NAME {select}",
        }
        with self.engine.use_snapshot():
            self.engine.fetch_all(statements[mode])
            self._set_comment(name, comment)
            for view in dependent_views:
                if error := self._get_view_error(view):
                    raise build_broken_view_error(name, view, error)

    def _list_dependent_views(self, name: TableName, select: str) -> list[CatalogEntry]:
        """The valid views that a change of columns might break."""
        if self.engine.get_columns(self.quote.quote_name(*name)) == self.engine.get_columns(select):
            return []
        if self.engine.is_in_transaction():  # There are no savepoints, so check the view definitions instead.
            self.check_views(name, select)
            return []
        return [view for view in self.list_views() if self._reads_table(view, name) and not self._get_view_error(view)]

    def _get_view_error(self, view: CatalogEntry) -> str | None:
        try:
            self.engine.get_columns(self.quote.quote_name(*view.name))
        except SqlmineError as error:
            return str(error)
        return None

    def _list_referencing_tables(self, name: TableName) -> list[str]:
        """DuckDB's own foreign key error would abort the caller's transaction."""
        return self.engine.fetch_column(
            "SELECT table_name FROM duckdb_constraints() WHERE table_name <> referenced_table"
            f" AND [database_name, schema_name, referenced_table] = [{', '.join(map(self.quote.quote_text, name))}]"
        )

    def _resolve_writable_name(self, name: TableName) -> TableName:
        """The full name of a new table, checked here because a failed CREATE aborts a transaction."""
        current_database, default_schema = self.engine.fetch_one("SELECT current_database(), current_schema()")
        schemas = self.engine.fetch_all(
            "SELECT database_name, schema_name, readonly FROM duckdb_schemas()"
            " JOIN duckdb_databases() d USING (database_name) WHERE NOT d.internal"
        )
        qualifier = name[:-1] or (default_schema,)
        candidates = [qualifier] if len(qualifier) == 2 else [(current_database, *qualifier), (*qualifier, "main")]
        for candidate in candidates:
            for database, schema, read_only in schemas:
                if self.quote.is_same_name((database, schema), candidate):
                    if read_only:
                        raise InputError(f"The database {database!r} is open read-only. Use .write instead.")
                    return database, schema, name[-1]
        missing = ".".join(qualifier)
        raise InputError(f"There is no schema {missing!r}. {suggest_choice(missing, (p[1] for p in schemas))}")
