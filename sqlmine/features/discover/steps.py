"""`discover`: its options, result kind and pipeline."""

from dataclasses import dataclass
from typing import Unpack

from sqlmine.execution import patterns
from sqlmine.execution.inheritance import parse_call
from sqlmine.execution.publishing import RunOutput, publish_rows
from sqlmine.execution.run import execute_run
from sqlmine.extensions.context import MiningContext
from sqlmine.extensions.labels import Labels
from sqlmine.extensions.result_kind import ResultKind
from sqlmine.features.discover import confirmation, selection
from sqlmine.features.discover.candidates import generate_candidates
from sqlmine.features.discover.holdout_split import HoldoutSplit, split_baskets
from sqlmine.features.docstrings import document_arguments
from sqlmine.features.patterns.api import Itemsets, Patterns
from sqlmine.mining import count_items
from sqlmine.options import (
    EXCESS_VALUE,
    RUNNING,
    SELECTION,
    SOURCE,
    THRESHOLDS,
    Choice,
    Conflicts,
    Options,
    declare_option,
    validate_fraction,
    validate_positive_integer,
)
from sqlmine.templates.fragments import Table
lazy from sqlmine.features.keywords import DiscoverKeywords

_METRIC_COLUMNS = ("itemset", "count", "expected_count", "adjusted_lift", "p_value", "support")
BUNDLES = ResultKind(
    "bundles",
    noun="bundle",
    columns=(*_METRIC_COLUMNS, "rank", "why"),
    order={"rank": "ASC"},
    sides=("itemset",),
    public_class="Bundles",
)

# A bundle of k items has 2^k subsets to count.
_MAX_BUNDLE_LENGTH = 10
# Below these sample sizes, the test has the power to confirm only the strongest bundles.
_MIN_BASKETS, _MIN_BASKETS_PER_ITEM, _MIN_CUSTOMERS = 1000, 5, 100


@dataclass(frozen=True)
class DiscoverOptions(Options):
    call_name = "discover"
    accepted_arguments = (
        *(SOURCE, RUNNING, "min_support", "min_count", "min_length", "labels", "per"),
        *("excludes", "only", "cross_category", "same_category", "correction", "customer", "min_customers", "value"),
    )
    common_arguments = ("tid", "item", "labels", "customer", "per", "where", "top")

    top: int = declare_option(SELECTION, validate_positive_integer, "Maximum number of bundles per group.", 50)
    by: str | None = declare_option(
        SELECTION, Choice((EXCESS_VALUE,)), "Rank by the part of value that exceeds chance. Default: by evidence."
    )
    max_length: int = declare_option(
        THRESHOLDS, validate_positive_integer, f"Maximum bundle length, up to {_MAX_BUNDLE_LENGTH}.", 6
    )
    max_p: float = declare_option(
        SELECTION, validate_fraction, "Significance level for the bundles of each group.", 0.01
    )

    @property
    def effective_min_length(self) -> int:
        return max(self.min_length or 2, 2)

    def get_conflicts(self) -> Conflicts:
        return [
            (
                not self.effective_min_length <= self.max_length <= _MAX_BUNDLE_LENGTH,
                f"max_length must be from {self.effective_min_length} to {_MAX_BUNDLE_LENGTH} here,"
                f" not {self.max_length}.",
            ),
            *super().get_conflicts(),
        ]


class Bundles(Patterns[Itemsets]):
    """Statistically significant itemsets in rank order, each with an explanation in the column `why`."""


@document_arguments(DiscoverOptions)
def discover(source: object, con: object = None, **arguments: Unpack[DiscoverKeywords]) -> Bundles:
    """Find statistically significant itemsets (bundles), without a support threshold.

    A bundle's count exceeds the count expected from the basket sizes, and from every partition of it into two parts.
    Candidates come from one half of the baskets and are tested on the other half. Small data is tested
    on all baskets, with a correction for every possible candidate.
    """
    return Bundles(execute_run(BUNDLES, con, source, parse_call(DiscoverOptions, source, arguments), find_bundles))


def find_bundles(context: MiningContext) -> RunOutput:
    workspace, options, transaction_items = context.workspace, context.options, context.transaction_items
    assert isinstance(options, DiscoverOptions)
    workspace.budget.error_hint = "Exclude very large baskets with where, lower top or max_length, or raise max_rows."
    with workspace.engine.use_snapshot():
        workspace.progress.set_status("counting items")
        item_counts = context.filter_item_counts(count_items(workspace, transaction_items, options))
        workspace.progress.set_status(f"grouping {item_counts.source_statistics.baskets:,} baskets")
        holdout_split = split_baskets(workspace, transaction_items, item_counts, options)
    candidates = generate_candidates(context, holdout_split)
    workspace.progress.set_status(f"testing {candidates.rows:,} candidates")
    confirmed = confirmation.score_bundles(
        holdout_split,
        confirmation.confirm_candidates(holdout_split, candidates, options, context.build_item_predicate()),
    )

    labels = next(iter(context.get_extensions(Labels)), Labels())
    described = patterns.apply_row_filters(
        context, selection.describe_bundles(holdout_split, confirmed, labels.select_names(workspace))
    )
    selected = selection.select_top_bundles(workspace, described, options.top, options.by)
    extension_columns = [name for extension in context.extensions for name in extension.columns]
    columns = dict.fromkeys([*_METRIC_COLUMNS, *extension_columns, *BUNDLES.columns])
    output = publish_rows(
        context, patterns.select_result_rows(context, selected.name), columns, statistics=item_counts.source_statistics
    )
    if selected.rows:
        return output.add_notes(*_build_search_notes(holdout_split, options, candidates, confirmed, selected))
    return output.add_notes(*_build_empty_result_notes(holdout_split, options, confirmed))


def _build_search_notes(
    holdout_split: HoldoutSplit, options: Options, candidates: Table, confirmed: Table, selected: Table
) -> list[str]:
    (small_count,) = holdout_split.workspace.fetch_one(
        "SELECT count(*) FROM $groups AS g WHERE observed_baskets < $minimum",
        groups=holdout_split.groups,
        minimum=holdout_split.min_split_baskets,
    )
    unsplit = "were tested on all baskets, with a correction for every itemset that could have been proposed"
    if small_count == holdout_split.groups.rows:
        notes = [
            f"The data is small, so {candidates.rows:,} candidates {unsplit}, and {confirmed.rows:,} were confirmed."
        ]
    else:
        notes = [
            f"Half of the {'customers' if options.customer else 'baskets'} suggested {candidates.rows:,} candidates,"
            f" and the other half confirmed {confirmed.rows:,}."
        ]
        if small_count:
            notes.append(f"In small groups ({small_count:,}), the candidates {unsplit}.")
    notes[0] += " Parts and near-copies of a better bundle are left out."
    (group_count,) = holdout_split.workspace.fetch_one(
        "SELECT count(DISTINCT grp) FROM $selected AS s", selected=selected
    )
    if group_count < holdout_split.groups.rows:
        notes.append(
            f"{group_count:,} of {holdout_split.groups.rows:,} groups have a bundle. Small groups lack test power."
        )
    return notes


def _build_empty_result_notes(holdout_split: HoldoutSplit, options: DiscoverOptions, confirmed: Table) -> list[str]:
    select = "SELECT count(*), count(DISTINCT sampling_unit) FROM $baskets AS b WHERE size > 1"
    basket_count, customer_count = holdout_split.workspace.fetch_one(select, baskets=holdout_split.baskets)
    if not holdout_split.items.rows:
        return ["The source has no items" + (" that pass where." if options.where else ".")]
    if not basket_count:
        return ["No basket holds two items. Check that tid names the order, not the order line."]
    if confirmed.rows:
        return ["Bundles were confirmed, but none satisfies min_customers or same_category."]
    notes = ["No items are bought together clearly more often than basket sizes explain."]
    if options.has_threshold or options.min_length or options.filters_items:
        notes = ["No bundle within the thresholds and items that were requested could be confirmed."]
    if options.customer and customer_count < _MIN_CUSTOMERS:
        notes.append(f"There are few customers to confirm one on ({customer_count:,}); try without customer.")
    elif basket_count < _MIN_BASKETS * holdout_split.groups.rows:
        in_groups = f" in {holdout_split.groups.rows:,} groups" if options.per else ""
        notes.append(
            f"Few baskets hold two or more items ({basket_count:,}{in_groups}), so a bundle is hard to confirm."
        )
    elif holdout_split.items.rows * _MIN_BASKETS_PER_ITEM > basket_count:
        notes.append("There are many items for so many baskets; a coarser item, such as a category, may show more.")
    return [*notes, "association_rules (sqlmine rules) lists what is merely common."]
