"""The `frequent_itemsets` and `association_rules` functions and their result classes."""

from typing import Unpack, cast

lazy import pandas

from sqlmine.execution import follow_up
from sqlmine.execution.inheritance import parse_call
from sqlmine.execution.run import execute_run, find_patterns
from sqlmine.extensions.result_kind import ITEMSETS, RULES
from sqlmine.features.compare.steps import compare_result
from sqlmine.features.docstrings import document_arguments
from sqlmine.features.recommender.evaluation import Model
from sqlmine.features.recommender.recommendations import recommend_from_rules
from sqlmine.features.recount.steps import recount_result
from sqlmine.options import ItemsetOptions, RuleOptions, validate_items
from sqlmine.results.result import Result, wrap_result
lazy from sqlmine.features.keywords import (
    Column,
    Columns,
    CompareKeywords,
    CorrectionChoice,
    DerivedRuleKeywords,
    ItemsetKeywords,
    RecommendKeywords,
    RecountKeywords,
    RuleKeywords,
)
lazy from sqlmine.visualization import mlxtend


class Patterns[Recounted: Result](Result):
    """The base class of itemsets, rules and bundles. `recount` and `compare` return a `Recounted`."""

    def baskets(
        self, items: object, source: object = None, taxonomy: object = None, where: str | None = None
    ) -> Result:
        """The tids that contain all of `items`. Reads the source again, filtered by `where` or the run's `where`."""
        arguments = {"taxonomy": taxonomy, "where": where}
        return Result(
            follow_up.find_baskets_containing(self._open_table, validate_items("items", items), source, arguments)
        )

    def recount(self, source: object = None, **arguments: Unpack[RecountKeywords]) -> Recounted:
        """Count the same itemsets or rules in `source`, or in the run's own source with a new `where`."""
        return cast(Recounted, wrap_result(recount_result(self._open_table, source, {**arguments})))

    def compare(
        self,
        max_p: float | None = None,
        correction: CorrectionChoice = "holm",
        source: object = None,
        **arguments: Unpack[CompareKeywords],
    ) -> Recounted:
        """Count every itemset or rule in every group, and add the `p_value` of a test of homogeneity."""
        table = compare_result(self._open_table, source, {"max_p": max_p, "correction": correction, **arguments})
        return cast(Recounted, wrap_result(table))

    def to_mlxtend(self) -> pandas.DataFrame:
        """A pandas frame with mlxtend's column names, and frozensets of items."""
        return mlxtend.to_mlxtend_frame(self._view)


class Itemsets(Patterns["Itemsets"]):
    """Frequent itemsets: `itemset`, `length`, `count` and `support`."""

    def rules(self, min_confidence: float | None = None, **arguments: Unpack[DerivedRuleKeywords]) -> Rules:
        """Derive association rules from these itemsets, without reading the source again."""
        return Rules(follow_up.derive_rules(self._open_table, {"min_confidence": min_confidence, **arguments}))


class Rules(Patterns["Rules"], Model):
    """Association rules: `antecedent`, `consequent`, their counts, and the measures."""

    def recommend(
        self,
        source: object,
        tid: Columns | None = None,
        item: Column | None = None,
        top: int = 5,
        **arguments: Unpack[RecommendKeywords],
    ) -> Result:
        """For each cart in `source`, the `top` items not in it, ranked by their most confident matching rule."""
        return Result(
            recommend_from_rules(self._open_table, source, {"tid": tid, "item": item, "top": top, **arguments})
        )


@document_arguments(ItemsetOptions)
def frequent_itemsets(source: object, con: object = None, **arguments: Unpack[ItemsetKeywords]) -> Itemsets:
    """Find the itemsets that reach `min_support` or `min_count`, or the `top` most frequent."""
    return Itemsets(execute_run(ITEMSETS, con, source, parse_call(ItemsetOptions, source, arguments), find_patterns))


@document_arguments(RuleOptions)
def association_rules(source: object, con: object = None, **arguments: Unpack[RuleKeywords]) -> Rules:
    """Find rules of the form "baskets that contain the antecedent tend to contain the consequent"."""
    return Rules(execute_run(RULES, con, source, parse_call(RuleOptions, source, arguments), find_patterns))
