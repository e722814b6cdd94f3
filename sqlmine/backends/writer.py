"""Renders SQL templates in one dialect, without a connection."""

from sqlglot import exp

from sqlmine.templates import templates
from sqlmine.templates.fragments import Select, Sql, Table, TemplateParameter
from sqlmine.templates.quoting import Quoter


class SqlWriter:
    dialect: templates.Dialect
    quote: Quoter

    def render_template(self, file: str, /, **parameters: TemplateParameter) -> Select:
        """The SELECT in `sql/<file>.sql` in parentheses, usable as a statement or a template parameter."""
        return Select(f"({self._fill_template(templates.read_template(self.dialect, file), parameters)})")

    def render_sql(self, text: str, /, **parameters: TemplateParameter) -> Sql:
        """Render an inline template: a one-line SELECT or an expression."""
        template = templates.translate_template(self.dialect, text)
        return (Select if template.is_query else Sql)(f"({self._fill_template(template, parameters)})")

    def add_alias(self, value: TemplateParameter, name: str) -> Sql:
        """`value AS name`, where `name` is generated or already quoted."""
        return Sql(f"{self._format_parameter(value)} AS {name}")

    def _fill_template(self, template: templates.SqlTemplate, parameters: dict[str, TemplateParameter]) -> str:
        values = {}
        for marker in template.placeholders:
            value = parameters[marker.removesuffix(templates.LOOKUP_SUFFIX)]
            if isinstance(value, Table) and marker.endswith(templates.LOOKUP_SUFFIX):
                value = self._format_build_side(value)
            values[marker] = self._format_parameter(value)
        return template.substitute(values)

    def _format_parameter(self, value: TemplateParameter) -> str:
        if isinstance(value, Sql | int):
            return str(value)
        if isinstance(value, str):
            raise TypeError(f"A template parameter must be Sql, and {value!r} is plain text.")
        if isinstance(value, Table):
            return value.name
        if isinstance(value, float):
            # A bare 0.28 is a decimal, which need not round to the same double as Python's.
            value = exp.Cast(this=exp.Literal.string(repr(value)), to=exp.DataType(this=exp.DType.DOUBLE))
        if isinstance(value, exp.Expr):
            return templates.translate_expression(self.dialect, value)
        return ", ".join(self._format_parameter(part) for part in value)

    def _format_build_side(self, table: Table) -> Sql:
        """The SQL for `table` as the build side of a join."""
        return table.name
