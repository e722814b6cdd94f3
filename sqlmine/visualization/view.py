"""Read-only access to a result's table, for displays and writers."""

from dataclasses import dataclass, replace

lazy import pyarrow as pa

from sqlmine.backends import Engine
from sqlmine.execution.description import Description
from sqlmine.extensions.result_kind import ResultKind
from sqlmine.templates.fragments import Sql, Table, TemplateParameter

_ALL_COLUMNS = Sql("*")


@dataclass(frozen=True)
class ResultView:
    engine: Engine
    table: Table
    description: Description

    @property
    def kind(self) -> ResultKind:
        return ResultKind.get_by_name(self.description.kind)

    def build_order_terms(self) -> list[Sql]:
        """Return the terms for `ORDER BY $order`.

        A dialect may append NULLS LAST after a template parameter, so the last term is a redundant bare column.
        """
        quote_name, order = self.engine.quote.quote_name, self.description.order
        terms = [Sql(f"r.{quote_name(column)} {direction} NULLS LAST") for column, direction in order]
        return [*terms, Sql(f"r.{quote_name(order[0][0])}")]

    def build_ordered_select(
        self, limit: int | None = None, columns: TemplateParameter = _ALL_COLUMNS, rows: TemplateParameter | None = None
    ) -> Sql:
        """Build a SELECT of the result, or of `rows` with the same columns, in the result's sort order."""
        select = "SELECT $columns FROM $rows AS r ORDER BY $order" + ("" if limit is None else " LIMIT $limit")
        return self.engine.render_sql(
            select, columns=columns, rows=rows or self.table, order=self.build_order_terms(), limit=limit or 0
        )

    def order_across_groups(self) -> ResultView:
        """Return a view whose sort order has the `per` columns last."""
        order = sorted(self.description.order, key=lambda term: term[0] in self.description.per)
        return replace(self, description=replace(self.description, order=order))

    def order_by_metric(self, column: str, lower_is_better: bool = False) -> ResultView:
        order = [[column, "ASC" if lower_is_better else "DESC"], *self.description.order]
        return replace(self, description=replace(self.description, order=order))

    def drop_null_rows(self, column: str) -> ResultView:
        rows = self.engine.render_sql(
            "SELECT * FROM $result AS r WHERE $column IS NOT NULL",
            result=self.table,
            column=self.engine.quote.quote_name(column),
        )
        with self.engine.open_session():
            (row_count,) = self.engine.fetch_one(self.engine.render_sql("SELECT count(*) FROM $rows AS r", rows=rows))
        return replace(self, table=Table(rows, row_count))

    def fetch_rows(self, limit: int | None = None) -> pa.Table:
        with self.engine.open_session():
            return self.engine.to_arrow(self.build_ordered_select(limit))

    def fetch_template(self, template: str, /, **parameters: TemplateParameter) -> pa.Table:
        """Run the SQL template `template`, with this view's table as `$result`."""
        with self.engine.open_session():
            return self.engine.to_arrow(self.engine.render_template(template, result=self.table, **parameters))
