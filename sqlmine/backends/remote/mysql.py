"""MySQL and MariaDB, where making or dropping a table commits the open transaction."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from types import MappingProxyType
from typing import Any

from sqlmine.backends.catalog import CatalogEntry, generate_name
from sqlmine.backends.remote.catalog import DbApiCatalog
from sqlmine.backends.remote.dbapi import DbApi
from sqlmine.backends.transactions import Status, enclose_block
from sqlmine.backends.wrappers import get_libraries
from sqlmine.errors import EngineError, SqlmineError
from sqlmine.templates.fragments import Sql
from sqlmine.templates.quoting import Quoter, TableName

#: ER_CANT_CHANGE_TX_CHARACTERISTICS.
_IN_TRANSACTION = "1568"


class MySQLQuoter(Quoter):
    def quote_text(self, value: str) -> Sql:
        """Hexadecimal reads the same whether or not the server treats a backslash as an escape."""
        quoted = super().quote_text(value)
        return Sql(f"_utf8mb4 X'{value.encode().hex()}'") if "\\" in quoted else quoted


class MySQLCatalog(DbApiCatalog):
    def _find_entry(self, name: TableName) -> CatalogEntry | None:
        """The information schema leaves out temp tables."""
        with suppress(SqlmineError):
            table, statement, *_ = self.engine.fetch_one(f"SHOW CREATE TABLE {self.quote.quote_name(*name)}")
            if statement.startswith("CREATE TEMPORARY"):
                return CatalogEntry((*name[:-1], table), is_temporary=True)
        entry = self._query_information_schema(name) if len(name) < 3 else None
        return entry and replace(entry, granted_columns=self._get_granted_columns(entry.name))

    def _get_granted_columns(self, name: TableName) -> list[str] | None:
        """None where the user may read them all. The information schema lists only those with a grant."""
        with suppress(SqlmineError):
            self.engine.get_columns(self.quote.quote_name(*name))
            return None
        return self.engine.fetch_column(
            f"SELECT column_name FROM information_schema.columns WHERE table_schema = {self.quote.quote_text(name[0])}"
            f" AND table_name = {self.quote.quote_text(name[1])} AND privileges LIKE '%select%'"
            " ORDER BY ordinal_position"
        )

    def _is_same_identifier(self, found: str, requested: str) -> bool:
        if found == requested or found.lower() != requested.lower():
            return found == requested
        return bool(self.engine.fetch_one("SELECT @@lower_case_table_names")[0])

    def list_views(self) -> list[CatalogEntry]:
        rows = self.engine.fetch_all("SELECT table_schema, table_name, view_definition FROM information_schema.views")
        return [CatalogEntry((schema, view), sql) for schema, view, sql in rows]

    @contextmanager
    def lock_for_save(self, name: TableName) -> Iterator[None]:
        """One lock for all names, as their revisions share a table. It is taken before the first snapshot."""
        self._check_can_save()
        release = ["DO RELEASE_LOCK('sqlmine_save')"]
        with enclose_block(self.engine.fetch_all, [], ["COMMIT", *release], ["ROLLBACK", *release]):
            if not self.engine.fetch_one("SELECT GET_LOCK('sqlmine_save', @@innodb_lock_wait_timeout)")[0]:
                raise EngineError("Another save did not finish within innodb_lock_wait_timeout. Save again.")
            yield

    def _list_referencing_tables(self, name: TableName) -> list[str]:
        return self.engine.fetch_column(
            "SELECT table_name FROM information_schema.referential_constraints"
            f" WHERE unique_constraint_schema = {self.quote.quote_text(name[0])}"
            f" AND referenced_table_name = {self.quote.quote_text(name[1])}"
        )

    def _swap_table(self, name: TableName, staging_table: str) -> None:
        """Grants and views refer to the table by name, so they apply to the new table."""
        new_name = (*name[:-1], generate_name("new"))
        target, new, old = (
            self.quote.quote_name(*table) for table in (name, new_name, (*new_name[:-1], f"{new_name[-1]}_old"))
        )
        drop = [f"DROP TABLE IF EXISTS {new}, {old}"]
        with enclose_block(self.engine.fetch_all, [], drop, drop):
            self._create_table(new_name, staging_table)
            self.engine.fetch_all(f"RENAME TABLE {target} TO {old}, {new} TO {target}")


class MySQL(DbApi):
    catalog_class = MySQLCatalog
    has_temp_tables = True
    quoter = MySQLQuoter
    type_names = MappingProxyType(
        {"TEXT": "LONGTEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin", "TIMESTAMP": "DATETIME(6)"}
    )

    def _get_status(self) -> Status:
        try:  # This fails inside a transaction, and lasts only for the next one.
            self.fetch_all("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        except SqlmineError as error:
            if _IN_TRANSACTION not in str(error):
                raise
            return "active"
        return "idle"

    def _translate_error(self, error: Exception) -> SqlmineError | None:
        is_closed = error.args == (0, "")
        return EngineError(f"{self.title}: the connection is closed.") if is_closed else super()._translate_error(error)

    def _create_cursor(self) -> Any:
        for library in get_libraries(self.driver_connection) & {"pymysql", "MySQLdb"}:
            return self.driver_connection.cursor(importlib.import_module(f"{library}.cursors").SSCursor)
        return super()._create_cursor()

    @contextmanager
    def _open_cursor(self, sql: str) -> Iterator[Any]:
        try:
            with super()._open_cursor(sql) as cursor:
                yield cursor
        finally:
            # After a lost connection, PyMySQL would try to read the rest and print a traceback as it is collected.
            with suppress(AttributeError):
                self.driver_connection._result.unbuffered_active = False

    def drop_temp_objects(self, names: list[str]) -> None:
        for name in names:
            self.fetch_all(f"DROP TEMPORARY TABLE IF EXISTS {name}")
