"""`sequential_rules`: association rules from a visit's items to the items of later visits."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self, Unpack

from sqlmine.errors import LimitError
from sqlmine.execution.inheritance import parse_call
from sqlmine.execution.publishing import RunOutput, publish_patterns
from sqlmine.execution.run import execute_run, mine_patterns
from sqlmine.extensions.base import Extension
from sqlmine.extensions.categories import CategoryConstraint
from sqlmine.extensions.context import InputTransactions, MiningContext
from sqlmine.extensions.customers import Customers
from sqlmine.extensions.registry import create_extensions
from sqlmine.extensions.result_kind import RULES
from sqlmine.extensions.taxonomy import Taxonomy
from sqlmine.features.docstrings import document_arguments
from sqlmine.features.recommender.recommendations import recommend_from_rules
from sqlmine.features.sequential_rules.recount import recount_sequential_rules
from sqlmine.features.sequential_rules.visit_options import VisitOptions
from sqlmine.features.sequential_rules.visit_order import VisitOrderModel, VisitOrderTest
from sqlmine.features.sequential_rules.visits import (
    ANTECEDENT_OFFSET,
    CONSEQUENT_OFFSET,
    SequentialRuleGenerator,
    Visits,
)
from sqlmine.options import (
    Conflicts,
    RuleOptions,
    validate_items,
)
from sqlmine.results.result import Result
from sqlmine.sources.transaction_items import ExtraColumn
lazy from sqlmine.features.keywords import NextItemKeywords, SequenceKeywords, SequenceRecountKeywords

SEQUENTIAL_RULES = replace(RULES, name="sequential_rules", public_class="SequentialRules")
_GROUPED_SEARCH_DIVISOR = 50
# With no threshold, min_count is sqrt(transaction items) / this divisor. That bounds the number of tested rules.
_MIN_COUNT_DIVISOR = 100
_SIDE_OFFSETS = {"antecedent": (ANTECEDENT_OFFSET,), "consequent": (CONSEQUENT_OFFSET,)}


@dataclass(frozen=True)
class SequenceOptions(VisitOptions, RuleOptions):
    call_name = "sequential rules"
    rereads_source = requires_visits = True
    excluded_arguments = ("tid", "n_transactions", "rule_algorithm")
    common_arguments = ("customer", "time", "item", "within", "min_support", "min_confidence", "labels")

    @classmethod
    def parse_arguments(cls, arguments: Mapping[str, Any], inherited: Mapping[str, Any] | None = None) -> Self:
        """With no threshold, default to the one-item rules with the lowest p-values under `adjust`."""
        values = {name: value for name, value in arguments.items() if value is not None}
        pair_limits = {"min_length": 2, "max_length": 2, "max_antecedent": 1, "max_consequent": 1, "by": "p_value"}
        if (
            not values.keys() & {"min_support", "min_count"}
            and ("adjust" in values or not values.keys() & {"min_confidence", "min_lift"})
            and all(values.get(name, limit) == limit for name, limit in pair_limits.items())
        ):
            defaults = {"adjust": "visit_order", "by": "p_value", "max_length": 2, "min_confidence": 0}
            arguments = {**arguments, **defaults, **values}
        return super().parse_arguments(arguments, inherited)

    @property
    def is_order_tested(self) -> bool:
        return bool(self.adjust and (self.max_p or self.by == "p_value"))

    @property
    def derives_min_count(self) -> bool:
        return bool(self.adjust) and self.by == "p_value" and self.max_length == 2 and not self.has_threshold

    def apply_defaults(self) -> Self:
        """Use (customer, time) as the transaction ID."""
        return replace(
            super().apply_defaults(),
            tid=tuple(filter(None, [self.customer, self.time])),
            max_consequent=self.max_consequent or (1 if self.adjust and self.within else None),
        )

    def get_conflicts(self) -> Conflicts:
        return [
            (not self.customer, "Sequential rules need customer: the column that identifies the customer."),
            (not self.time, "Sequential rules need time: the column with the time of the visit."),
            (self.customer == self.time, "customer and time must be different columns."),
            (
                self.adjust and self.within and self.max_consequent != 1,
                "adjust='visit_order' with within needs one-item consequents: set max_consequent=1.",
            ),
            *RuleOptions.get_conflicts(replace(self, min_count=1) if self.derives_min_count else self),
        ]

    def get_parameters(self) -> dict[str, Any]:
        return {name: value for name, value in super().get_parameters().items() if name != "tid"}


class SequentialRules(Result):
    """Rules from the items of a visit to the items of later visits, with the columns of `Rules`."""

    def recommend(self, source: object, top: int = 5, **arguments: Unpack[NextItemKeywords]) -> Result:
        """For each basket in `source`, the `top` items not in it that are most likely to be bought next."""
        return Result(recommend_from_rules(self._open_table, source, {"top": top, **arguments}))

    def recount(self, source: object = None, **arguments: Unpack[SequenceRecountKeywords]) -> SequentialRules:
        """Count the same rules in the visits of `source`, or in the run's own source with a new `where`."""
        return SequentialRules(recount_sequential_rules(self._open_table, source, {**arguments}))


@document_arguments(SequenceOptions)
def sequential_rules(source: object, con: object = None, **arguments: Unpack[SequenceKeywords]) -> SequentialRules:
    """Find rules of the form "customers who buy the antecedent tend to buy the consequent next".

    With no threshold, return the one-item rules with the strongest evidence that the order of visits matters.
    """
    options = parse_call(SequenceOptions, source, arguments)
    find_rules = partial(find_sequential_rules, options=options)
    extra_columns = [ExtraColumn("time", str(options.time), "typed")]
    if (options.max_p or options.is_order_tested) and not options.min_customers:
        extra_columns.append(ExtraColumn("customer", str(options.customer)))
    return SequentialRules(execute_run(SEQUENTIAL_RULES, con, source, options, find_rules, extra_columns))


def find_sequential_rules(context: MiningContext, options: SequenceOptions) -> RunOutput:
    within = options.window_span
    visits = Visits(context.workspace, context.transaction_items, within, options.repeats)
    item_filters, unknown_items = _encode_item_filters(context, visits)
    mining_options = replace(options.reset_arguments("labels", "taxonomy"), **item_filters)
    taxonomies = [_encode_taxonomy(taxonomy, visits) for taxonomy in context.get_extensions(Taxonomy)]
    if options.derives_min_count:
        min_count = max(2, math.ceil(math.sqrt(visits.row_count) / _MIN_COUNT_DIVISOR))
        mining_options = replace(mining_options, min_count=min_count)
    extensions = (*_create_extensions(context, mining_options, visits), SequentialRuleGenerator(), *taxonomies)
    visit_context = MiningContext(
        context.workspace, RULES, mining_options, extensions, InputTransactions(visits.baskets, visits.baskets)
    )
    with _limit_grouped_search(visit_context):
        visit_context, numbered_rules = mine_patterns(visit_context)
        rules = visits.decode_rules(numbered_rules)
    notes = [f"Not in the source: {', '.join(unknown_items)}."] if unknown_items else []
    if options.derives_min_count:
        notes.append(f"Ranked by the evidence that order matters, among rules with a count of {min_count} or more.")
    notes += visits.build_notes(options.within)
    output = publish_patterns(context, visit_context, rules)
    if visits.item_numbers.rows and not visits.row_count:
        cause = f"within={options.within!r} is longer than the source's time span" if within else "no customer has two"
        notes.append(f"No visit counts: {cause}.")
    else:
        notes += output.notes
    statistics = replace(visit_context.mined.statistics, items=visits.item_numbers.rows)
    return replace(output, statistics=statistics, has_derived_statistics=True, notes=notes)


def _create_extensions(context: MiningContext, options: SequenceOptions, visits: Visits) -> tuple[Extension, ...]:
    """The extensions that act on item numbers."""
    extensions: list[Extension] = [
        _encode_categories(constraint, visits) for constraint in context.get_extensions(CategoryConstraint)
    ]
    replaced_arguments = context.get_argument_names(extensions)
    if options.adjust:
        model = VisitOrderModel(context, visits, options.is_order_tested)
        extensions += (
            [model, VisitOrderTest(model.visit_items, options.repeats)] if options.is_order_tested else [model]
        )
        replaced_arguments.append("max_p")
    extensions += create_extensions(options.reset_arguments(*replaced_arguments))
    if options.max_p and not options.adjust and not options.min_customers:
        # With this extension, Fisher's test treats customers as the independent units.
        extensions.append(Customers())
    return tuple(extensions)


def _encode_categories(constraint: CategoryConstraint, visits: Visits) -> CategoryConstraint:
    encoded = type(constraint)()
    encoded.categories = visits.materialize_template(
        "features/sequential_rules/categories", categories=constraint.categories
    )
    return encoded


@contextmanager
def _limit_grouped_search(context: MiningContext) -> Iterator[None]:
    """With no threshold, small groups are mined down to a count of 1, and all levels stay in memory."""
    if not context.options.per or context.options.has_threshold:
        yield
        return
    max_rows = max(context.options.max_rows // _GROUPED_SEARCH_DIVISOR, 1)
    try:
        with context.workspace.budget.limit_rows(max_rows):
            yield
    except LimitError as error:
        raise LimitError(
            f"With per and no support threshold, a step may store {max_rows:,} rows (max_rows /"
            f" {_GROUPED_SEARCH_DIVISOR}), and these groups need more. Set min_count, or raise max_rows."
        ) from error


def _encode_item_filters(context: MiningContext, visits: Visits) -> tuple[dict[str, Any], list[str]]:
    """Encode the item filters, such as `contains`, for the sides they apply to. Also return the unknown items."""
    item_filters, unknown_items = {}, []
    for name, argument in context.options.get_changed_arguments().items():
        if argument.check is validate_items:
            items = getattr(context.options, name)
            item_numbers = visits.get_item_numbers(context.predicates.quote_items(items))
            unknown_items += [repr(str(item)) for index, item in enumerate(items) if index not in item_numbers]
            offsets = _SIDE_OFFSETS.get(name.partition("_")[0], (ANTECEDENT_OFFSET, CONSEQUENT_OFFSET))
            item_filters[name] = visits.filter_occurring(
                [number + offset for number in item_numbers.values() for offset in offsets]
            )
    return item_filters, list(dict.fromkeys(unknown_items))


def _encode_taxonomy(taxonomy: Taxonomy, visits: Visits) -> Taxonomy:
    """An item and its ancestor are never on the same side, but one may follow the other."""
    assert taxonomy.ancestors
    encoded = Taxonomy()
    encoded.ancestors = visits.materialize_template("features/sequential_rules/ancestors", ancestors=taxonomy.ancestors)
    return encoded
