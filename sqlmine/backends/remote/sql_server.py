"""SQL Server, whose VARCHAR loses the characters that its code page lacks."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import MappingProxyType
from typing import Any

import sqlglot
from sqlglot import exp

from sqlmine.backends.remote.dbapi import DbApi, strip_parentheses
from sqlmine.templates.fragments import Sql
from sqlmine.templates.quoting import Quoter


class _UnicodeQuoter(Quoter):
    def quote_text(self, value: str) -> Sql:
        return Sql("N" + super().quote_text(value))


class SqlServer(DbApi):
    quoter = _UnicodeQuoter
    type_names = MappingProxyType({"TEXT": "NVARCHAR(MAX)"})

    @contextmanager
    def _open_cursor(self, sql: str) -> Iterator[Any]:
        """T-SQL has no WITH in a subquery. sqlglot moves each one to the top level."""
        if strip_parentheses(sql).startswith("SELECT") and "WITH " in sql:
            tree = sqlglot.parse_one(strip_parentheses(sql), read="tsql")
            sql = tree.sql("tsql") if tree.find(exp.With) else sql
        with super()._open_cursor(sql) as cursor:
            yield cursor
