"""The normalized form of every source: one row per transaction and item."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from sqlglot import exp

from sqlmine.backends import Column, Engine
from sqlmine.sources.basket_cache import BasketCache
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Sql


@dataclass(frozen=True)
class ExtraColumn:
    """An additional column to carry on each (tid, item) row."""

    #: The output column name, which is also the argument name in error messages.
    name: str
    #: The argument value: a column name or a SQL expression.
    text: str
    #: For text files: a `label` column stays text, and a `typed` column is parsed as a number or a time.
    form: Literal["label", "typed", "expression"] = "label"
    #: Whether to skip it, instead of raising InputError, if the source lacks the column.
    is_optional: bool = False
    #: Whether it describes the item, as a label does, rather than the transaction.
    of_item: bool = False


@dataclass(frozen=True)
class TransactionItems:
    """A SELECT of `tid1`.., `item`, and optionally `per1`.. and the extra columns.

    An empty basket is a row with a NULL item.
    """

    select: Sql
    item: Column
    tid_names: tuple[str, ...]
    per_names: tuple[str, ...]
    #: False if NULL items are padding, which the summary does not count.
    reports_null_items: bool = True
    #: The extra columns of `select`, by name.
    extras: Mapping[str, Column] = field(default_factory=dict)
    #: The extra columns that describe the item. They are NULL in the rows of attribute items.
    item_extras: tuple[str, ...] = ()
    #: The extra columns that `add_attributes` converts to items, each with its source column name and `bins`.
    attributes: Mapping[str, tuple[str, int | list[float] | None]] = field(default_factory=dict)
    #: The resolved `bins`, which `add_attributes` sets so that other sources get the same items.
    bins: Mapping[str, int | list[float]] = field(default_factory=dict)
    #: `replace` resets this field, so that derived rows never use the cache of the original ones.
    cache: BasketCache | None = field(default=None, init=False)

    def attach_cache(self, cache: BasketCache | None) -> None:
        object.__setattr__(self, "cache", cache)

    def resolve_types(self, engine: Engine) -> TransactionItems:
        """Return a copy with the column types that `engine` reports for `select`."""
        columns = {column.name: column for column in engine.get_columns(self.select)}
        return replace(self, item=columns["item"], extras={name: columns[name] for name in self.extras})

    def get_non_item_columns(self, table: str | None = None) -> syntax.Expressions:
        """Return all columns except `item`."""
        return (
            *self.get_tid_columns(table),
            *self.get_per_columns(table),
            *(exp.column(name, table) for name in self.extras),
        )

    def get_basket_columns(self, table: str | None = None) -> syntax.Expressions:
        """Return the columns that identify a basket."""
        return (*self.get_per_columns(table), *self.get_tid_columns(table))

    def get_tid_columns(self, table: str | None = None) -> syntax.Expressions:
        return syntax.get_columns("tid", len(self.tid_names), table)

    def get_per_columns(self, table: str | None = None) -> syntax.Expressions:
        return syntax.get_columns("per", len(self.per_names), table)

    @property
    def has_tid(self) -> exp.Expr:
        return syntax.build_and(tid.is_(exp.null()).not_() for tid in self.get_tid_columns())


def get_group_columns(per_names: tuple[str, ...], table: str | None = None) -> syntax.Expressions:
    """Return the group columns. Without `per`, there is one group with `per1` = 0."""
    return syntax.get_columns("per", len(per_names) or 1, table)


def match_groups(per_names: tuple[str, ...], left: str, right: str) -> exp.Expr:
    return syntax.match_keys("per", len(per_names) or 1, left, right, null_safe=True)
