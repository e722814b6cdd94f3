"""`.recount()` of sequential rules: encodes the rules and the visits as item numbers, and counts them as baskets."""

from dataclasses import dataclass, replace
from typing import Any, Self

from sqlmine.errors import InputError
from sqlmine.execution import patterns
from sqlmine.execution.publishing import RunOutput
from sqlmine.execution.result_table import ResultTable
from sqlmine.extensions.base import Extension
from sqlmine.extensions.context import InputTransactions, MiningContext
from sqlmine.extensions.customers import Customers
from sqlmine.extensions.result_kind import RULES
from sqlmine.extensions.value import Value
from sqlmine.features.recount import steps as recount
from sqlmine.features.sequential_rules.visit_options import VisitOptions
from sqlmine.features.sequential_rules.visit_order import VisitOrderModel
from sqlmine.features.sequential_rules.visits import Visits
from sqlmine.sources.transaction_items import ExtraColumn


@dataclass(frozen=True)
class SequenceRecountOptions(VisitOptions, recount.RecountOptions):
    call_name = "a recount of sequential rules"
    rereads_source = True
    excluded_arguments = ("tid", "n_transactions")
    inherited_arguments = ("measures", "adjust", "customer", "time", "within", "repeats")

    def apply_defaults(self) -> Self:
        return replace(self, tid=(str(self.customer), str(self.time)))

    def get_parameters(self) -> dict[str, Any]:
        return {name: value for name, value in super().get_parameters().items() if name != "tid"}

    def get_extra_columns(self, parent: ResultTable) -> list[ExtraColumn]:
        customer = (
            [ExtraColumn("customer", str(self.customer))] if "customers" in recount.get_column_names(parent) else []
        )
        return [ExtraColumn("time", str(self.time), "typed"), *customer]


def recount_sequential_rules(parent: ResultTable, source: object, arguments: dict[str, Any]) -> ResultTable:
    return recount.execute_recount(parent, parent.kind, source, arguments, SequenceRecountOptions, _count_in_visits)


def _count_in_visits(context: MiningContext, parent: ResultTable) -> RunOutput:
    workspace, options, rules = context.workspace, context.options, parent.select_rows(context.workspace)
    assert isinstance(options, SequenceRecountOptions)
    long_consequents = "SELECT 1 FROM $rules AS r WHERE list_size(consequent) > 1 LIMIT 1"
    if options.adjust and options.within and workspace.fetch_all(long_consequents, rules=rules):
        raise InputError("adjust='visit_order' with within needs one-item consequents: mine with max_consequent=1.")
    visits = Visits(workspace, context.transaction_items, options.window_span, options.repeats, rules)
    values = context.get_extensions(Value)
    extensions: list[Extension] = [VisitOrderModel(context, visits, is_tested=False)] if options.adjust else []
    extensions += [Customers(), *values] if "customer" in visits.baskets.extras else values
    baskets = InputTransactions(visits.baskets, visits.baskets)
    visit_context = MiningContext(workspace, RULES, options, tuple(extensions), baskets)
    counted = recount.count_previous_rows(visit_context, parent, visits.encode_rules(rules))
    (item_count,) = workspace.fetch_one(
        "SELECT count(DISTINCT item) FROM $rows AS l WHERE tid1 IS NOT NULL", rows=context.transaction_items.select
    )
    output = recount.publish_counted_rows(
        replace(context, extensions=tuple(extension for extension in context.extensions if extension not in values)),
        visits.decode_rules(patterns.select_result_rows(counted.context, counted.rows)),
        [*patterns.get_added_columns(visit_context), *counted.previous_columns],
        statistics=replace(counted.statistics, items=item_count),
        notes=[*counted.notes, *visits.build_notes(options.within)],
    )
    return replace(output, has_derived_statistics=True)
