"""The role of each column of a result, from which displays, charts and the report are built for any result kind."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

lazy import pyarrow as pa

from sqlmine.execution.description import Description
from sqlmine.extensions.result_kind import ResultKind
from sqlmine.visualization import glossary
from sqlmine.visualization.text import sanitize_text, to_list
from sqlmine.visualization.view import ResultView
from sqlmine.visualization.wording import Wording, get_wording

type Row = dict[str, Any]

#: The column that holds a textual explanation of each row.
EXPLANATION_COLUMN = "why"


@dataclass(frozen=True)
class ColumnRoles:
    #: The name of the `ResultKind`.
    kind: str
    #: The plural noun for the rows, such as "rules".
    row_noun: str
    #: The columns that `per` added, followed by `customer` if each customer has a list.
    group_columns: list[str]
    #: The item columns: one for an itemset, two for a rule.
    sides: list[str]
    #: Maps each item column to its label column, or to itself if the result has no labels.
    label_columns: dict[str, str]
    metrics: list[str]
    has_lists: bool
    #: The plural noun for the transactions: "baskets" or "visits".
    unit: str
    is_comparison: bool
    #: The arguments `within` and `repeats` of sequential rules.
    within: object
    counts_repeats: bool

    @classmethod
    def from_view(cls, view: ResultView) -> ColumnRoles:
        description = view.description
        kind, groups = view.kind, description.per
        if kind.name == "next_baskets":
            groups = [*groups, "customer"]
        # A numeric customer ID is not a metric.
        key_columns = {*groups, "customer"}
        types = {field.name: field.type for field in view.fetch_rows(0).schema if field.name not in key_columns}
        sides = list(kind.item_columns)
        numeric_tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
        metrics = [
            name for name, type_ in types.items() if name not in sides and any(test(type_) for test in numeric_tests)
        ]
        return cls(
            kind.name,
            kind.plural,
            groups,
            sides,
            {side: f"{side}_label" if description.has_labels else side for side in sides},
            metrics,
            has_lists=any(pa.types.is_nested(types[side]) for side in sides),
            unit=get_transaction_unit(description),
            is_comparison=bool(description.details.get("recounted")) and "was_count" not in types,
            within=description.parameters.get("within"),
            counts_repeats=bool(description.parameters.get("repeats")),
        )

    @property
    def wording(self) -> Wording:
        if not self.is_sequential:
            return get_wording(self.kind, len(self.sides))
        window = sanitize_text(f" within {self.within}") if self.within else " at the customer's next visit"
        repeats = "" if self.counts_repeats else ", not counting repeat purchases of what the first visit held"
        return replace(get_wording("sequential_rules", len(self.sides)), consequent_condition=window + repeats)

    @property
    def is_per_customer(self) -> bool:
        return self.kind == "next_baskets"

    @property
    def is_recount(self) -> bool:
        return "was_count" in self.metrics

    @property
    def can_mirror(self) -> bool:
        """Whether B -> A has the same count and lift as A -> B. False for sequential rules and per-item rankings."""
        return len(self.sides) == 2 and self.has_lists and not self.is_sequential

    def find_metric(self, *metrics: str) -> str | None:
        return next((name for name in metrics if name in self.metrics), None)

    @property
    def strength_metric(self) -> str | None:
        """The metric that measures deviation from independence, if the result has one."""
        return self.find_metric("adjusted_lift", "lift")

    @property
    def is_sequential(self) -> bool:
        return self.unit == "visits"

    def get_term(self, metric: str) -> glossary.Term:
        wording, is_rule = self.wording, len(self.sides) == 2
        substitutions = {
            "condition": wording.consequent_condition,
            "count_suffix": "followed" if self.is_sequential else "with both" if is_rule else "with all",
            "consequent_suffix": "followed by" if self.is_sequential else "with",
            "unit": self.unit,
            "Unit": self.unit.capitalize(),
            "all": f"the {self.unit} of its {' and '.join(self.group_columns)}"
            if self.group_columns
            else f"all {self.unit}",
            "match": "follow the rule" if self.is_sequential else "hold all of its products",
            "have": "are followed by" if self.is_sequential else "hold",
            "chance": "a random order of visits"
            if self.is_sequential
            else "chance and basket sizes"
            if is_rule
            else "basket sizes, or any two parts of it,",
            "list": "the list of the “if” product" if is_rule else "the list",
            "evidence": "groups that differ this much" if self.is_comparison else "a link this strong",
        }
        return wording.terms.get(metric) or glossary.build_term(metric, substitutions)

    def get_side_labels(self, row: Row) -> list[list[str]]:
        return [[sanitize_text(str(name)) for name in to_list(row[self.label_columns[side]])] for side in self.sides]


def prepare_chart_view(view: ResultView) -> tuple[ResultView, ColumnRoles]:
    """Return the rows for charts and the report, ordered across groups, and their column roles."""
    roles = ColumnRoles.from_view(view)
    # A recommender stores its most popular items and its customers' histories as rows with a NULL antecedent.
    return (view if roles.has_lists else view.drop_null_rows(roles.sides[0])).order_across_groups(), roles


def get_transaction_unit(description: Description) -> str:
    # A recommender also takes `time`, but its rules count baskets.
    is_sequential = "time" in description.parameters and ResultKind.get_by_name(description.kind).has_measures
    return "visits" if is_sequential else "baskets"


def format_group_name(values: Sequence[object]) -> str:
    return sanitize_text(" / ".join("(none)" if value is None else str(value) or "(empty)" for value in values))
