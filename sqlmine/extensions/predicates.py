"""The SQL predicates of the item constraints and the length limits."""

import re
from dataclasses import dataclass
from typing import Any

from sqlmine.backends import Column
from sqlmine.errors import InputError
from sqlmine.options import Items, Options
from sqlmine.templates import syntax
from sqlmine.templates.fragments import FALSE, TRUE, Sql
from sqlmine.workspace import Workspace


@dataclass(frozen=True)
class Predicates:
    """Builds the predicates of `options`, with literals of the type of `item`."""

    workspace: Workspace
    item: Column
    options: Options

    def build_item_predicate(self) -> Sql:
        """On the column `item`; every item of a result row satisfies it."""
        options = self.options
        predicates = [] if options.only is None else [self.build_membership(options.only)]
        if options.antecedent_only is not None and options.consequent_only is not None:
            predicates.append(self.build_membership(options.antecedent_only + options.consequent_only))
        if options.excludes:
            predicates.append(self._negate_predicate(self.build_membership(options.excludes)))
        return syntax.join_conditions(predicates)

    def build_itemset_predicate(self) -> Sql:
        """On the columns `length` and `itemset`, which for a rule is the union of both sides."""
        options = self.options
        predicates = self._build_list_predicates("itemset", options.contains, options.only)
        if options.excludes:
            predicates.append(self._negate_predicate(self.build_contains_any("itemset", options.excludes)))
        if max_length := options.effective_max_length:
            predicates.append(self.workspace.render_sql("length <= $max_length", max_length=max_length))
        return syntax.join_conditions(predicates)

    def build_rule_predicate(self) -> Sql:
        """On the columns `antecedent` and `consequent`."""
        options = self.options
        predicates = self._build_list_predicates("antecedent", options.antecedent_contains, options.antecedent_only)
        predicates += self._build_list_predicates("consequent", options.consequent_contains, options.consequent_only)
        if max_size := options.max_antecedent:
            predicates.append(self.workspace.render_sql("list_size(antecedent) <= $max_size", max_size=max_size))
        return syntax.join_conditions(predicates)

    def check_items(self) -> None:
        """Raise InputError if a constraint item cannot be cast to the type of `item`."""
        if items := self.quote_items(self.options.constraint_items):
            self.workspace.engine.check_values(self.workspace.render_sql("SELECT [$items] AS items", items=items))

    def build_membership(self, items: Items) -> Sql:
        """Build the predicate that the column `item` is in `items`. None allows every item."""
        if not items:
            return TRUE if items is None else FALSE
        return self.workspace.render_sql("item IN ($items)", items=self.quote_items(items))

    def build_contains_any(self, column: str, items: tuple[Any, ...]) -> Sql:
        template = "list_includes_any($column, [$items])" if items else FALSE
        return self.workspace.render_sql(template, items=self.quote_items(items), column=Sql(column))

    def quote_items(self, items: tuple[Any, ...]) -> list[Sql]:
        column = self.item
        for item in items:
            if column.kind == "integer" and not re.fullmatch(r"-?\d+", str(item)):
                raise InputError(f"The items are whole numbers, so {item!r} cannot be one.")
        return [self.workspace.engine.quote.quote_value(item, column.sql_type) for item in items]

    def _negate_predicate(self, predicate: Sql) -> Sql:
        return self.workspace.render_sql("NOT $predicate", predicate=predicate)

    def _build_list_predicates(self, column: str, contains: Items, only: Items) -> list[Sql]:
        predicates = [] if contains is None else [self.build_contains_any(column, contains)]
        if only is not None:
            template = "list_includes_all([$items], $column)" if only else FALSE
            predicates.append(self.workspace.render_sql(template, items=self.quote_items(only), column=Sql(column)))
        return predicates
