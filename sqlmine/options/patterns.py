"""The options of the calls that mine itemsets and rules."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from sqlmine.options.argument import Target
from sqlmine.options.base import Conflicts, Options
from sqlmine.options.groups import DEFAULT_TOP, EXCESS_VALUE


@dataclass(frozen=True)
class PatternOptions(Options):
    """The defaults and conflicts that itemset and rule mining share."""

    def apply_defaults(self) -> Self:
        return self if self.has_threshold or self.top else replace(self, top=DEFAULT_TOP)

    def get_conflicts(self) -> Conflicts:
        return [
            (
                self.by == EXCESS_VALUE and not self.adjust,
                "by='excess_value' needs an expected count: use discover, or rules with adjust.",
            ),
            (
                not self.has_threshold and not self.ranks_by_count,
                f"by={self.by!r} needs min_support or min_count: otherwise the least frequent rows rank first.",
            ),
            (
                self.max_length and self.effective_min_length > self.max_length,
                f"max_length={self.max_length} leaves nothing: these {self.target} have at least"
                f" {self.effective_min_length} items.",
            ),
            *super().get_conflicts(),
            (
                self.max_rule_length and self.max_rule_length < self.effective_min_length,
                f"min_length={self.effective_min_length} leaves nothing:"
                f" max_antecedent and max_consequent allow {self.max_rule_length} items.",
            ),
            (
                self.kind == "maximal" and not self.has_threshold,
                "kind='maximal' needs min_support or min_count: maximality depends on the threshold.",
            ),
            (
                self.has_correction and not self.has_threshold,
                "max_p with a correction needs min_support or min_count: it counts the frequent rules.",
            ),
        ]


@dataclass(frozen=True)
class ItemsetOptions(PatternOptions):
    call_name = "itemsets"
    common_arguments = ("tid", "item", "min_support", "top", "contains", "labels")

    def format_thresholds(self) -> list[str]:
        descriptions = super().format_thresholds()
        if self.effective_min_length > (self.min_length or 1):
            descriptions.append("min_length=2 (the default with top)")
        return descriptions


@dataclass(frozen=True)
class RuleOptions(PatternOptions):
    call_name = "rules"
    common_arguments: ClassVar[tuple[str, ...]] = (
        "tid",
        "item",
        "min_support",
        "min_confidence",
        "top",
        "contains",
        "labels",
    )

    target: Target = "rules"

    @property
    def effective_min_length(self) -> int:
        return max(2, self.min_length or 2)

    def get_parameters(self) -> dict[str, Any]:
        """Record `min_confidence` even if it has its default value."""
        return {**super().get_parameters(), "min_confidence": self.min_confidence}
