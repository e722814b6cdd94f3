"""The immutable state of a run. A stage that computes more returns a new context."""

import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any, Self

from sqlglot import exp

from sqlmine.backends import Column
from sqlmine.extensions.base import Extension, Traits
from sqlmine.extensions.predicates import Predicates
from sqlmine.extensions.result_kind import ResultKind
from sqlmine.mining import ItemCounts, Pass, SourceStatistics
from sqlmine.mining.frequent_itemsets import FrequentItemsets, store_keyed_itemsets
from sqlmine.options import Options
from sqlmine.sources.transaction_items import TransactionItems, get_group_columns
from sqlmine.templates import syntax
from sqlmine.templates.fragments import TRUE, Sql, Table, TemplateParameter
from sqlmine.workspace import Workspace


@dataclass(frozen=True)
class InputTransactions:
    original: TransactionItems
    #: After `Extension.extend_input`.
    extended: TransactionItems


@dataclass(frozen=True)
class MinedItemsets:
    workspace: Workspace
    frequent: FrequentItemsets
    statistics: SourceStatistics
    passes: list[Pass]
    #: The itemsets including those below `min_length`, which the result retains for its `.rules()`.
    all_itemsets: Table | None = None

    @cached_property
    def keyed(self) -> Table:
        """The frequent itemsets with the hash keys for subset lookups."""
        return store_keyed_itemsets(self.workspace, self.frequent)


@dataclass(frozen=True)
class MiningContext:
    workspace: Workspace
    kind: ResultKind
    options: Options
    extensions: tuple[Extension, ...]
    #: None before the source is read, and in `.rules()`.
    input_transactions: InputTransactions | None = None
    #: None before mining, and in calls that do not mine itemsets.
    mining_result: MinedItemsets | None = None
    #: All tested rules, if a `CandidateGenerator` generated them.
    generated_rules: Sql | None = None
    rules_checked: int | None = None

    @property
    def transaction_items(self) -> TransactionItems:
        assert self.input_transactions
        return self.input_transactions.extended

    @property
    def source_items(self) -> TransactionItems:
        assert self.input_transactions
        return self.input_transactions.original

    @property
    def mined(self) -> MinedItemsets:
        assert self.mining_result
        return self.mining_result

    @property
    def item(self) -> Column:
        return self.transaction_items.item if self.input_transactions else self.mined.frequent.item

    @property
    def per_names(self) -> tuple[str, ...]:
        return self.transaction_items.per_names if self.input_transactions else self.mined.frequent.per_names

    @property
    def predicates(self) -> Predicates:
        return Predicates(self.workspace, self.item, self.options)

    @cached_property
    def traits(self) -> list[Traits]:
        return [extension.get_traits(self) for extension in self.extensions]

    def replace_transaction_items(self, transaction_items: TransactionItems) -> Self:
        return replace(self, input_transactions=InputTransactions(self.source_items, transaction_items))

    def create_variant(self, without: Sequence[Extension] = (), **changes: Any) -> Self:
        """Copy the context for a trial run, with other options. Its extensions do not affect this one's notes."""
        options = replace(self.options.reset_arguments(*self.get_argument_names(without)), **changes)
        extensions = tuple(copy.copy(extension) for extension in self.extensions if extension not in without)
        return replace(self, options=options, extensions=extensions)

    def get_argument_names(self, extensions: Iterable[Extension]) -> list[str]:
        """Return the arguments that enabled `extensions`."""
        names = {name for extension in extensions for name in extension.arguments}
        return [name for name in self.options.get_changed_shared_names() if name in names]

    def get_extensions[T: Extension](self, extension_class: type[T]) -> list[T]:
        return [extension for extension in self.extensions if isinstance(extension, extension_class)]

    def filter_item_counts(self, item_counts: ItemCounts) -> ItemCounts:
        for extension in self.extensions:
            item_counts = extension.filter_item_counts(self, item_counts)
        return item_counts

    def get_group_columns(self, table: str | None = None) -> syntax.Expressions:
        return get_group_columns(self.per_names, table)

    @property
    def full_itemset(self) -> exp.Expr:
        """The expression for the union of a row's sides."""
        sides: list[exp.Expr] = [exp.column(side) for side in self.kind.sides]
        return reduce(lambda left, right: exp.ArrayConcat(this=left, expressions=[right]), sides)

    @property
    def needs_subsets(self) -> bool:
        """Rules and generators need the count of every subset of a row."""
        return len(self.kind.sides) > 1 or self.options.kind == "generators"

    def get_subset_dropping_arguments(self) -> list[str]:
        """Return the arguments that leave itemsets without some of their subsets."""
        names = self.get_argument_names(
            extension for extension in self.extensions if extension.get_traits(self).drops_subsets
        )
        return [*names, "top"] if self.options.top else names

    def select_top_rows(self, rows: Sql, score: TemplateParameter, tie_breakers: Sequence[str], top: int) -> Sql:
        """Select the `top` rows of each group by descending `score`, then by length and `tie_breakers`."""
        template = "execution/top_rows_by_group" if self.per_names else "execution/top_rows"
        per, sides = self.get_group_columns(), [*map(Sql, tie_breakers)]
        return self.workspace.render_template(template, rows=rows, per=per, score=score, sides=sides, top=top)

    def build_item_predicate(self) -> Sql:
        """The predicate of the items that the passes count."""
        return TRUE if any(traits.needs_supersets for traits in self.traits) else self.predicates.build_item_predicate()
