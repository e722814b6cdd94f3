"""The hooks of an extension. `registry.py` lists the extensions in execution order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from sqlmine.extensions.result_kind import Direction
from sqlmine.mining import ItemCounts, Level
from sqlmine.sources.source_table import Origin
from sqlmine.sources.transaction_items import ExtraColumn, TransactionItems
from sqlmine.templates.fragments import Sql, Table

if TYPE_CHECKING:
    from sqlmine.extensions.context import MiningContext


@dataclass(frozen=True)
class Traits:
    """What an extension requires of a run, and the optimizations that it rules out."""

    #: The source columns that it reads, besides the tid and the item.
    extra_columns: Sequence[ExtraColumn] = ()
    #: It may drop a row that meets the thresholds.
    filters_rows: bool = False
    #: It reads the transaction items after pass 1, so they must be materialized.
    rereads_source: bool = False
    #: Its result depends on every frequent itemset, so `top` may not raise the threshold.
    needs_all_frequent: bool = False
    #: It needs the count of every superset of a row, so no item may be filtered early.
    needs_supersets: bool = False
    #: Its itemsets may lack their subsets, so they cannot generate rules.
    drops_subsets: bool = False
    #: `transform_rows` runs before the top-k selection. Otherwise it receives only the selected rows.
    precedes_top: bool = False


@dataclass(frozen=True)
class Candidates:
    select: Sql
    rules_checked: int | None = None


class Extension:
    """A run instantiates each extension that has an argument set, and calls its hooks in the order below."""

    #: The arguments that enable it.
    arguments: ClassVar[tuple[str, ...]] = ()
    #: The result columns that it adds, each with the sort direction that ranks the best row first.
    columns: ClassVar[Mapping[str, Direction]] = {}
    #: Whether it reads the source, which `.rules()` does not have.
    needs_source: ClassVar[bool] = False
    #: Lines for the result's summary. Any hook may assign them.
    notes: Sequence[str] = ()

    def get_traits(self, context: MiningContext) -> Traits:
        return Traits()

    def extend_input(
        self, context: MiningContext, transaction_items: TransactionItems
    ) -> tuple[TransactionItems, Origin]:
        """Validate or extend the transaction items. Return them, and the additional inputs that were read."""
        return transaction_items, Origin()

    def filter_item_counts(self, context: MiningContext, item_counts: ItemCounts) -> ItemCounts:
        return item_counts

    def transform_rows(self, context: MiningContext, rows: Sql) -> Sql:
        """Add `columns` to the itemsets or rules in `rows`, or filter them."""
        return rows


class LevelFilter(Extension):
    def filter_level(self, context: MiningContext, levels: list[Level], items: Table) -> Table:
        """Return the part of the last level that the next pass extends."""
        raise NotImplementedError


class CandidateGenerator(Extension):
    def generate_candidates(self, context: MiningContext) -> Candidates | None:
        """Return the candidate itemsets, or the rules of any confidence. None selects the default generator."""
        raise NotImplementedError
