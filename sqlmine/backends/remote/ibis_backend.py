"""An Ibis backend that has no DB-API connection inside, but gives Arrow: BigQuery's and DataFusion's."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from sqlmine.backends.executor import Column
from sqlmine.backends.remote import arrow
from sqlmine.backends.remote.dbapi import DbApi, strip_parentheses


class IbisBackend(DbApi):
    def _fetch_arrow(self, sql: str) -> pa.Table:
        rows = self.driver_connection.raw_sql(strip_parentheses(sql))
        return rows.to_arrow() if hasattr(rows, "to_arrow") else pa.table(rows)

    def _fetch_rows(self, sql: str) -> list[tuple[Any, ...]]:
        return arrow.convert_to_rows(self._fetch_arrow(sql))

    def get_columns(self, select: str) -> list[Column]:
        empty = self.run_statement(f"SELECT * FROM {select} AS described LIMIT 0", self._fetch_arrow)
        return [Column(field.name, "other", str(field.type)) for field in empty.schema]

    def _fetch_batches(self, sql: str, columns: list[Column]) -> Iterator[pa.Table]:
        rows = self.driver_connection.raw_sql(sql)
        has_pages = hasattr(rows, "to_arrow_iterable")
        yield from map(pa.table, rows.to_arrow_iterable() if has_pages else pa.RecordBatchReader.from_stream(rows))

    def _get_status(self) -> None:
        """Ibis commits each statement."""
