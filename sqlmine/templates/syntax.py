"""Builds the template parameters that depend on k or on the number of key columns."""

from collections.abc import Iterable
from functools import cache, reduce

from sqlglot import exp

from sqlmine.templates.fragments import Select, Sql

type Expressions = tuple[exp.Expr, ...]


@cache
def get_columns(prefix: str, count: int, table: str | None = None, start: int = 1) -> Expressions:
    """The columns `<prefix><start>` to `<prefix><count>`."""
    return tuple(exp.column(f"{prefix}{n}", table) for n in range(start, count + 1))


def get_items(k: int, table: str | None = None, start: int = 1) -> Expressions:
    """An itemset's columns, `i1` to `ik`."""
    return get_columns("i", k, table, start)


def get_item(k: int, table: str | None = None) -> exp.Expr:
    return get_items(k, table)[-1]


@cache
def match_prefix(length: int, left: str, right: str) -> exp.Expr:
    return build_and(a.eq(b) for a, b in zip(get_items(length, left), get_items(length, right), strict=True))


@cache
def match_keys(prefix: str, count: int, left: str, right: str, null_safe: bool = False) -> exp.Expr:
    pairs = zip(get_columns(prefix, count, left), get_columns(prefix, count, right), strict=True)
    return build_and(build_call("same", a, b) if null_safe else a.eq(b) for a, b in pairs)


@cache
def build_subset_keys(k: int, first: int) -> Expressions:
    """The keys of a k-candidate's subsets that each lack one item, from item `first` on.

    The two that lack one of the last two items are its parents, and need no check.
    """
    dropped = get_items(k - 2, start=first)
    return tuple(build_xor((exp.column("key"), build_call("item_key", column))) for column in dropped)


@cache
def build_xor(values: Expressions) -> exp.Expr:
    return reduce(lambda a, b: exp.Paren(this=exp.BitwiseXor(this=a.copy(), expression=b.copy())), values)


def build_call(name: str, *arguments: exp.Expr) -> exp.Expr:
    return exp.Anonymous(this=name, expressions=[argument.copy() for argument in arguments])


def build_and(conditions: Iterable[exp.Expr]) -> exp.Expr:
    return exp.and_(*(list(conditions) or [exp.true()]))


def join_conditions(conditions: Iterable[Sql]) -> Sql:
    """The AND of rendered conditions, each of which is in parentheses."""
    return Sql(" AND ".join(conditions) or "TRUE")


def build_union(selects: Iterable[Sql]) -> Select:
    return Select(f"({' UNION ALL '.join(selects)})")
