"""All user input enters SQL through this module, parsed and quoted by sqlglot."""

import csv
import datetime
import decimal
import re
import uuid
from contextlib import suppress
from functools import partial

import sqlglot
from sqlglot import exp

from sqlmine.errors import InputError
from sqlmine.templates.fragments import Select, Sql

type TableName = tuple[str, ...]

_WRITE_NODES = (exp.DML, exp.DDL, exp.Into, exp.Command, exp.Lock)


class Quoter:
    def __init__(self, dialect: str) -> None:
        self.dialect = dialect

    def quote_name(self, *parts: str) -> Sql:
        return Sql(".".join(self._generate_sql(exp.to_identifier(part, quoted=True)) for part in parts))

    def quote_text(self, value: str) -> Sql:
        return self._generate_sql(exp.Literal.string(value))

    def quote_value(self, value: object, sql_type: str) -> Sql:
        """A literal of `sql_type`, which must be a type name reported by the engine."""
        if isinstance(value, bytes):
            return self._generate_sql(exp.Unhex(this=exp.Literal.string(value.hex())))
        if not isinstance(value, str | int | float | decimal.Decimal | datetime.date | datetime.time | uuid.UUID):
            raise InputError(f"{value!r} cannot be used as an item here. Pass text, a number or a date.")
        return Sql(f"CAST({self.quote_text(str(value))} AS {sql_type})")

    def split_table_name(self, text: str) -> TableName:
        """Split `schema.table`, where a quoted part may hold dots."""
        dialect_quote = self.quote_name("a")[0]
        if dialect_quote != '"' and dialect_quote in text:  # Such as `a`.`b` or [a].[b].
            with suppress(sqlglot.errors.SqlglotError):
                return tuple(part.name for part in exp.to_table(text, dialect=self.dialect).parts)
        try:
            parts = tuple(next(csv.reader([text], delimiter=".", strict=True)))
        except csv.Error:
            return (text,)
        return parts if 0 < len(parts) <= 3 and all(parts) else (text,)

    def list_name_variants(self, text: str) -> list[TableName]:
        """The tables that `text` may name, in order of precedence. An exact match in mixed case comes first."""
        verbatim, folded = self.split_table_name(text), self.resolve_table_name(text)
        return list(dict.fromkeys([folded, verbatim] if text.islower() else [verbatim, folded]))

    def resolve_table_name(self, text: str) -> TableName:
        """The name under which `CREATE TABLE text` would store a table."""
        return tuple(
            part if f'"{part}"' in text or self.quote_name(part) in text else self.fold_case(part)
            for part in self.split_table_name(text)
        )

    def fold_case(self, identifier: str) -> str:
        """How the dialect stores an unquoted identifier. One that needs quotes is unchanged."""
        unquoted = self._normalize_identifier(identifier, quoted=False)
        is_folded = unquoted != self._normalize_identifier(identifier, quoted=True)
        return unquoted if is_folded and re.fullmatch(r"(?!\d)\w[\w$]*", identifier) else identifier

    def is_same_name(self, first: TableName, second: TableName) -> bool:
        """Whether two quoted names refer to one object."""
        normalize = partial(self._normalize_identifier, quoted=True)
        return list(map(normalize, first)) == list(map(normalize, second))

    def _normalize_identifier(self, identifier: str, *, quoted: bool) -> str:
        node = exp.Identifier(this=identifier, quoted=quoted)
        node.meta["is_table"] = True  # BigQuery's table names are case-sensitive, unlike its other identifiers.
        return sqlglot.Dialect.get_or_raise(self.dialect).normalize_identifier(node).name

    def parse_expression(self, text: str, argument: str) -> Sql:
        tree = self.parse_tree(text, argument, "one SQL expression")
        if not isinstance(tree, exp.Condition | exp.Subquery) or isinstance(tree, exp.Star):
            raise InputError(f"{argument} must be one SQL expression, not {text!r}.")
        return self._generate_sql(exp.Paren(this=tree))

    def parse_query(self, text: str) -> Select:
        tree = self.parse_tree(text, "The source", "one SELECT")
        if not isinstance(tree, exp.Query):
            raise InputError(f"The source must be one SELECT, not {text!r}.")
        return Select(self._generate_sql(exp.Paren(this=tree)))

    def parse_tree(self, text: str, argument: str, expected: str) -> exp.Expr:
        try:
            trees = [t for t in sqlglot.parse(text, read=self.dialect) if t and not isinstance(t, exp.Semicolon)]
        except sqlglot.errors.SqlglotError as error:
            details = getattr(error, "errors", None)
            cause = f"syntax error near {details[0]['highlight']!r}" if details else "unterminated quote"
            raise InputError(f"{argument} must be {expected}: {cause} in {text!r}.") from None
        if len(trees) != 1 or trees[0].find(*_WRITE_NODES):
            raise InputError(f"{argument} must be {expected} without side effects, not {text!r}.")
        return trees[0]

    def _generate_sql(self, expression: exp.Expr) -> Sql:
        return Sql(expression.sql(self.dialect, comments=False, copy=False))
