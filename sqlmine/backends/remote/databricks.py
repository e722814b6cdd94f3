"""Databricks SQL, whose Hive metastore has no information schema."""

from contextlib import suppress

from sqlmine.backends.catalog import CatalogEntry
from sqlmine.backends.remote.catalog import DbApiCatalog
from sqlmine.backends.remote.dbapi import DbApi
from sqlmine.errors import InputError
from sqlmine.templates.quoting import TableName


class DatabricksCatalog(DbApiCatalog):
    def _find_entry(self, name: TableName) -> CatalogEntry | None:
        with suppress(InputError):
            rows = self.engine.fetch_all(f"DESCRIBE TABLE EXTENDED {self.quote.quote_name(*name)}")
            keys = [row[0] for row in rows]
            if "# Detailed Table Information" not in keys:
                return CatalogEntry(name, view_sql="", is_temporary=True)
            details = {row[0]: row[1] for row in rows[keys.index("# Detailed Table Information") :]}
            parts = tuple(details[key] for key in ("Catalog", "Database", "Table") if key in details)
            view_sql = details.get("View Text", "") if "VIEW" in details.get("Type", "") else None
            return CatalogEntry(parts if "Table" in details else self.quote.split_table_name(details["Name"]), view_sql)
        return None

    def list_table_names(self) -> list[str]:
        return [row[1] for row in self.engine.fetch_all("SHOW TABLES")]


class Databricks(DbApi):
    catalog_class = DatabricksCatalog
