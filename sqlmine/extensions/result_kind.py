"""The kinds of result: itemsets, rules, and those that features register."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from sqlmine.errors import InputError
from sqlmine.measures import STANDARD_MEASURES

type Direction = Literal["ASC", "DESC"]
_KINDS: dict[str, ResultKind] = {}


@dataclass(frozen=True, eq=False)
class ResultKind:
    #: The identifier in the saved format.
    name: str
    #: The singular noun for a row, in messages.
    noun: str
    #: The columns after those of the groups and tids.
    columns: tuple[str, ...]
    #: The fixed order of the rows of a group.
    order: Mapping[str, Direction]
    #: The columns that contain an item or a list of items.
    item_columns: tuple[str, ...] = ()
    #: The list columns whose union is a row's itemset, if it has one. They are also item columns.
    sides: tuple[str, ...] = ()
    #: The name of the `Result` subclass that the API returns.
    public_class: str = "Result"
    plural: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "plural", self.plural or f"{self.noun}s")
        object.__setattr__(self, "item_columns", self.item_columns or self.sides)
        _KINDS[self.name] = self

    @staticmethod
    def get_by_name(name: str) -> ResultKind:
        if name not in _KINDS:
            raise InputError(f"This sqlmine has no results of the kind {name!r}. Upgrade to load it.")
        return _KINDS[name]

    @property
    def has_measures(self) -> bool:
        """Whether a row has the four counts from which every rule measure is computed."""
        return "consequent_count" in self.columns

    @property
    def label_columns(self) -> list[str]:
        """The columns that `labels` adds."""
        columns = [f"{name}_label" for name in self.item_columns]
        return [*columns, "label"] if self.sides else columns

    def format_count(self, rows: int) -> str:
        return f"{rows:,} {self.noun if rows == 1 else self.plural}"


ITEMSETS = ResultKind(
    "itemsets",
    noun="itemset",
    columns=("itemset", "length", "count", "support"),
    order={"count": "DESC", "itemset": "ASC"},
    sides=("itemset",),
    public_class="Itemsets",
)
RULES = ResultKind(
    "rules",
    noun="rule",
    columns=("antecedent", "consequent", "count", "antecedent_count", "consequent_count", *STANDARD_MEASURES),
    order={"lift": "DESC", "antecedent": "ASC", "consequent": "ASC"},
    sides=("antecedent", "consequent"),
    public_class="Rules",
)
