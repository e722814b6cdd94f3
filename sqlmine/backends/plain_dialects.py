"""The dialects that `to_sql` writes, and their binary text comparison.

`to_sql` has no connection, so it does not know whether a column holds text. Each template must accept any type.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import sqlglot
from sqlglot import exp

from sqlmine.backends.writer import SqlWriter
from sqlmine.errors import InputError
from sqlmine.templates.fragments import Sql
from sqlmine.templates.quoting import Quoter
from sqlmine.templates.templates import Dialect


class _SQLiteQuoter(Quoter):
    def quote_name(self, *parts: str) -> Sql:
        """In double quotes, a misspelled column would be parsed as a string."""
        return Sql(".".join(f"`{part.replace('`', '``')}`" for part in parts))


@dataclass(frozen=True)
class PlainDialect:
    name: str
    #: The function template for a value that compares bytewise, regardless of collation.
    exact: str = "{0}"
    #: Whether that template returns a surrogate key, which must be joined back to the item.
    is_key: bool = False
    #: A substring that the database expands even inside quotes.
    unsafe: str | None = None
    quoter: type[Quoter] = Quoter
    adjust: Callable[[exp.Expr], None] | None = None

    @cached_property
    def dialect(self) -> Dialect:
        return Dialect(self.name, {"exactly": self.exact}, self.adjust)

    @cached_property
    def quote(self) -> Quoter:
        return self.quoter(self.name)

    def quote_name(self, *parts: str) -> Sql:
        """A name all in lower case is treated as unquoted, which Snowflake stores in upper case."""
        fold = sqlglot.Dialect.get_or_raise(self.name).normalize_identifier
        names = (fold(exp.to_identifier(p)).name if re.fullmatch("[a-z_][a-z0-9_]*", p) else p for p in parts)
        return self.validate_sql(self.quote.quote_name(*names))

    def validate_sql(self, sql: Sql) -> Sql:
        if self.unsafe and self.unsafe in sql:
            raise InputError(f"{self.name} would not take {self.unsafe} as text in {sql}.")
        return sql


def _sort_before_grouping(query: exp.Expr) -> None:
    """MySQL 9.6 may assume the order of an index that it built for another reference to a CTE, and then
    splits the groups, with no error. SQL_BIG_RESULT keeps it from using an index for that."""
    for group in query.find_all(exp.Group):
        if select := group.parent_select:
            select.set("operation_modifiers", [exp.var("SQL_BIG_RESULT")])


# In these keys the length comes first for a number, so that 9 sorts before 10.
_MYSQL = PlainDialect(
    "mysql",
    # A key of bounded length can be indexed. The hash keeps longer texts apart.
    "CONCAT(IF(CHARSET({0}) = 'binary', CHAR(LENGTH({0})), ''), LEFT(CAST({0} AS BINARY), 100),"
    " IF(LENGTH(CAST({0} AS BINARY)) > 100, UNHEX(SHA2({0}, 256)), ''))",
    is_key=True,
    adjust=_sort_before_grouping,
)
_SPARK_KEY = "CAST(CONCAT(IF(TYPEOF({0}) LIKE '%int', CHR(LENGTH({0})), ''), {0}) AS BINARY)"
# PostgreSQL drops a COLLATE from a literal that it turns into a type without collations.
_POSTGRES = PlainDialect("postgres", 'COALESCE({0}, NULL COLLATE "C")')
_SQL_SERVER = PlainDialect("tsql", "CAST({0} AS VARBINARY(8000))", is_key=True)

PLAIN_DIALECTS = {
    "athena": PlainDialect("athena"),
    "bigquery": PlainDialect("bigquery"),
    "clickhouse": PlainDialect("clickhouse"),
    "databricks": PlainDialect("databricks", _SPARK_KEY, is_key=True, unsafe="${"),
    "duckdb": PlainDialect("duckdb", "CREATE_SORT_KEY({0}, 'ASC NULLS LAST')", is_key=True),
    "mariadb": _MYSQL,
    "mysql": _MYSQL,
    "postgres": _POSTGRES,
    "postgresql": _POSTGRES,
    "redshift": PlainDialect("redshift"),
    "snowflake": PlainDialect("snowflake"),
    "spark": PlainDialect("spark", _SPARK_KEY, is_key=True, unsafe="${"),
    "sqlite": PlainDialect("sqlite", "{0} COLLATE BINARY", quoter=_SQLiteQuoter),
    "sqlserver": _SQL_SERVER,
    "trino": PlainDialect("trino"),
    "tsql": _SQL_SERVER,
}
DEFAULT_DIALECT = "duckdb"


class TemplateWriter(SqlWriter):
    """Renders templates untranslated, so that the complete query is translated once."""

    dialect = Dialect("duckdb", {})
