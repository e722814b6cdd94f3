"""The types of rendered SQL. A plain `str` is never SQL, so text cannot reach a statement by mistake."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from sqlglot import exp


class Sql(str):
    """Rendered SQL in an engine's dialect: a name, an expression or a condition.

    User input is converted only by `Engine.quote`.
    """


class Select(Sql):
    """A query in parentheses, which is valid wherever a table name is."""


@dataclass(frozen=True)
class Table:
    name: Sql
    rows: int

    def derive_table(self, select: Sql) -> Table:
        """Wrap a SELECT with at most this table's row count, which an engine can use as a join hint."""
        return Table(select, self.rows)


class TemplateParameters(Protocol):
    """A list or tuple of parameters, rendered with commas. `__contains__` excludes `str`."""

    def __iter__(self) -> Iterator[TemplateParameter]: ...

    def __contains__(self, value: object, /) -> bool: ...


#: The value of a `$name` in a template.
type TemplateParameter = Sql | int | float | Table | exp.Expr | TemplateParameters

TRUE, FALSE, NULL = Sql("TRUE"), Sql("FALSE"), Sql("NULL")
