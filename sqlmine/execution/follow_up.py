"""Follow-up runs, which inherit the connection, groups, taxonomy and item labels of a parent result."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from sqlmine.errors import InputError
from sqlmine.execution import patterns
from sqlmine.execution.description import MASK, SQL_PARAMETERS
from sqlmine.execution.inheritance import parse_call
from sqlmine.execution.publishing import ALL_ITEMSETS_TABLE, RunOutput, publish_patterns, publish_rows
from sqlmine.execution.result_table import ResultTable
from sqlmine.execution.run import RunFunction, RunInput, execute_on_engine, read_source, store_transaction_items
from sqlmine.extensions.context import InputTransactions, MinedItemsets, MiningContext
from sqlmine.extensions.labels import ITEM_NAMES_TABLE, InheritedLabels
from sqlmine.extensions.registry import SOURCE_ARGUMENTS, create_extensions
from sqlmine.extensions.result_kind import ITEMSETS, RULES, ResultKind
from sqlmine.mining.frequent_itemsets import FrequentItemsets
from sqlmine.options import SELECTION, SOURCE, THRESHOLDS, Argument, ItemsetOptions, Options, RuleOptions
from sqlmine.sources.transaction_items import ExtraColumn, get_group_columns

BASKETS = ResultKind("baskets", noun="basket", columns=(), order={})
#: Reads the inputs of a run other than its source.
type InputHook = Callable[[RunInput], RunInput]


def execute_follow_up(
    parent: ResultTable,
    kind: ResultKind,
    source: object,
    options: Options,
    work: RunFunction,
    extras: Sequence[ExtraColumn] = (),
    extend_input: InputHook = lambda run_input: run_input,
    optional_attributes: Sequence[str] = (),
) -> ResultTable:
    """Execute a follow-up run on `parent`. If `source` is None, read the parent's source."""
    source = parent.source if source is None else source
    if source is None and (extras or not _can_reuse_transaction_items(parent, options)):
        cause = (
            "came from an iterator, which is exhausted"
            if parent.transaction_items
            else "has no source table on this connection"
        )
        raise InputError(f"This result {cause}. Pass its source as source=.")
    options = _inherit_options(parent, options)
    for name in SQL_PARAMETERS:
        if MASK in (expression := getattr(options, name, None) or ""):
            raise InputError(
                f"This result was saved with {name}={expression!r}, without its text literals."
                f" Pass the original expression as {name}= (--{name})."
            )
    if parent.description.has_taxonomy and options.taxonomy is None:
        raise InputError("This result was mined with a taxonomy, which is not saved with it. Pass taxonomy= again.")

    def open_input(context: MiningContext) -> RunInput:
        if source is None and (retained := parent.transaction_items):
            return extend_input(RunInput(replace(context, input_transactions=InputTransactions(retained, retained))))
        return extend_input(_read_follow_up_source(context, parent, source, extras, optional_attributes))

    def run_and_note_attributes(context: MiningContext) -> RunOutput:
        output, attributes = work(context), parent.description.parameters.get("attributes")
        if attributes and not context.transaction_items.bins:
            output.notes.insert(0, f"This source was read without the attributes {', '.join(attributes)}.")
        return output

    engine = parent.workspace.engine.share_connection()
    return execute_on_engine(engine, kind, options, open_input, run_and_note_attributes, parent)


def execute_without_source(
    parent: ResultTable,
    kind: ResultKind,
    options: Options,
    work: RunFunction,
    extend_input: InputHook = lambda run_input: run_input,
) -> ResultTable:
    """Execute a follow-up run that reads only the table of `parent`. `work` must set the output's `statistics`."""
    engine = parent.workspace.engine.share_connection()
    return execute_on_engine(
        engine, kind, _inherit_options(parent, options), lambda context: extend_input(RunInput(context)), work, parent
    )


def _can_reuse_transaction_items(parent: ResultTable, options: Options) -> bool:
    """Whether the parent's retained transaction items equal those that `options` would read."""
    parent_options, changed = Options.restore_parameters(parent.get_source_arguments()), options.get_changed_arguments()
    needs_extra_columns = SOURCE_ARGUMENTS.intersection(options.get_changed_shared_names())
    names = [name for name, argument in changed.items() if argument.group == SOURCE]
    is_same_source = all(getattr(options, name) == getattr(parent_options, name) for name in names)
    return bool(parent.transaction_items) and not needs_extra_columns and is_same_source


def _read_follow_up_source(
    context: MiningContext,
    parent: ResultTable,
    source: object,
    extras: Sequence[ExtraColumn],
    optional_attributes: Sequence[str],
) -> RunInput:
    """Try the default `tid` and `item` columns and then the parent's, with and then without its `attributes`."""
    options, parent_options = context.options, Options.restore_parameters(parent.get_source_arguments())
    key_columns = {
        name: getattr(parent_options, name)
        for name in ("tid", "item")
        if getattr(parent_options, name) and not getattr(options, name)
    }
    attributes: dict[str, Any] = {}
    if parent_options.bins and not options.bins:
        # Reuse the parent's bin edges, so that binned items are equal.
        bins = {
            name: edges
            for name, edges in parent_options.bins.items()
            if name in (options.attributes or parent_options.bins)
        }
        attributes = {"attributes": options.attributes or parent_options.attributes, "bins": bins}
    key_variants = [{}, key_columns] if key_columns else [{}]
    attribute_variants = [attributes, {}] if attributes else [{}]
    if attributes and optional_attributes and not options.attributes:
        required = {name: edges for name, edges in attributes["bins"].items() if name not in optional_attributes}
        attribute_variants.insert(1, {"attributes": tuple(required), "bins": required})
    *attempts, last_attempt = [attribute | key for attribute in attribute_variants for key in key_variants]
    if attempts and isinstance(source, Iterator):
        # Materialize the iterator, because a failed attempt would exhaust it.
        source = source.read_all() if hasattr(source, "read_all") else list(source)
    time = parent.description.parameters.get("time", "")

    def read_with(arguments: dict[str, Any]) -> RunInput:
        # A `time` in the parent's tid may be an expression, which only an extra column can evaluate.
        time_extras = [ExtraColumn("time", time, "typed")] if time in arguments.get("tid", ()) else []
        return read_source(context, source, list(dict.fromkeys([*extras, *time_extras])), **arguments)

    for arguments in attempts:
        with suppress(InputError), context.workspace.engine.open_session():
            return read_with(arguments)
    return read_with(last_attempt)


def _inherit_options(parent: ResultTable, options: Options) -> Options:
    inherited: dict[str, Any] = {"per": parent.per_names}
    if options.taxonomy is None and parent.options:
        inherited["taxonomy"] = parent.options.taxonomy
    if options.labels is None and parent.description.has_labels:
        inherited["labels"] = InheritedLabels(parent.table, parent.kind, parent.retained_tables.get(ITEM_NAMES_TABLE))
    return replace(options, **inherited)


@dataclass(frozen=True)
class DerivedRuleOptions(RuleOptions):
    call_name = ".rules()"
    accepted_arguments = (THRESHOLDS, SELECTION, "max_rows", "progress", "rule_algorithm")
    excluded_arguments = ("per",)

    @classmethod
    def accepts_argument(cls, name: str, argument: Argument) -> bool:
        return super().accepts_argument(name, argument) and name not in SOURCE_ARGUMENTS

    @classmethod
    def format_unsupported_message(cls, name: str) -> str:
        if name not in RuleOptions.get_accepted_arguments():
            return super().format_unsupported_message(name)
        return f"{name} needs the source, which .rules() does not read. Call association_rules."


def derive_rules(itemsets: ResultTable, arguments: dict[str, Any]) -> ResultTable:
    metadata = itemsets.description
    itemset_options = ItemsetOptions.restore_parameters(metadata.parameters)
    if metadata.details.get("recounted"):
        raise InputError("Recounted itemsets may lack their subsets. Call .rules() first, and recount the rules.")
    if metadata.filters:
        raise InputError("Filtered itemsets may lack their subsets. Call .rules() first, and filter the rules.")
    all_itemsets = itemsets.retained_tables.get(ALL_ITEMSETS_TABLE)
    itemset_context = MiningContext(itemsets.workspace, ITEMSETS, itemset_options, create_extensions(itemset_options))
    incompatible_arguments = itemset_context.get_subset_dropping_arguments()
    if incompatible_arguments or (itemset_options.effective_min_length > 1 and not all_itemsets):
        raise InputError(
            "Rules need the count of every subset, and these itemsets were mined with"
            f" {' and '.join(incompatible_arguments or ['min_length'])}. Call association_rules on the source instead."
        )
    thresholds = {
        name: getattr(itemset_options, name)
        for name, argument in itemset_options.get_changed_arguments().items()
        if argument.group == THRESHOLDS
    }
    options = _inherit_options(itemsets, DerivedRuleOptions.parse_arguments(arguments, thresholds))
    if options.max_p and itemset_options.customer:
        raise InputError("max_p with customer needs the source, which .rules() does not read. Call association_rules.")
    if itemset_options.max_length and (options.max_length or 0) > itemset_options.max_length:
        raise InputError(f"max_length cannot exceed {itemset_options.max_length}, the max_length of these itemsets.")

    requested = Options.parse_arguments({name: arguments.get(name) for name in ("min_support", "min_count")})
    parameters = {name: value for name, value in metadata.parameters.items() if name != "by"}

    def open_itemsets(context: MiningContext) -> RunInput:
        workspace = context.workspace
        rows = all_itemsets or itemsets.select_rows(workspace)
        if requested.has_threshold:
            sizes = workspace.fetch_all("SELECT DISTINCT n FROM $rows AS i ORDER BY n", rows=rows)
            _check_thresholds(requested, itemset_options, [n for (n,) in sizes] or [metadata.statistics.baskets])
        select = workspace.render_template(
            "execution/itemsets_above_threshold",
            per=get_group_columns(itemsets.per_names),
            itemsets=rows,
            min_count=options.min_count or 1,
            min_support=options.min_support or 0.0,
        )
        item = next(column for column in workspace.engine.get_columns(select) if column.name == "itemset")
        frequent = FrequentItemsets(select, item, itemsets.per_names)
        retained = itemsets.transaction_items
        return RunInput(
            replace(context, mining_result=MinedItemsets(workspace, frequent, metadata.statistics, metadata.passes)),
            parameters=parameters | options.get_parameters(),
            retained_transaction_items=retained and store_transaction_items(workspace, retained),
        )

    def find_rules(context: MiningContext) -> RunOutput:
        context, rows = patterns.generate_candidates(context)
        rows = patterns.select_result_rows(context, patterns.apply_row_filters(context, rows))
        return publish_patterns(context, context, rows)

    engine = itemsets.workspace.engine.share_connection()
    rules = execute_on_engine(engine, RULES, options, open_itemsets, find_rules, itemsets)
    description = replace(rules.description, has_taxonomy=metadata.has_taxonomy, source=metadata.source)
    return replace(rules, description=description, source=itemsets.source)


def _check_thresholds(requested: Options, mined: Options, basket_counts: list[int]) -> None:
    """Raise InputError if `requested` admits a count that `mined` does not, in a group of any of these sizes."""

    def compute_min_count(options: Options, n: int) -> int:
        by_support = bisect_left(range(n), options.min_support or 0, key=lambda count: count / n)
        return max(by_support, options.min_count or 1)

    for n in basket_counts:
        if (count := compute_min_count(requested, n)) < (mined_count := compute_min_count(mined, n)):
            raise InputError(
                f"{' and '.join(requested.get_changed_arguments())} would need itemsets with a count of {count:,} in"
                f" {n:,} baskets, and these were mined down to {mined_count:,}. Call association_rules on the source."
            )


def find_baskets_containing(
    parent: ResultTable, items: tuple[Any, ...], source: object, arguments: dict[str, Any]
) -> ResultTable:
    if not items:
        raise InputError("baskets requires at least one item.")
    options = parse_call(Options, source, {"contains": items, **arguments}, parent, parent.get_source_arguments())

    def find_baskets(context: MiningContext) -> RunOutput:
        rows = context.workspace.render_template(
            "execution/baskets_containing",
            basket_key=context.transaction_items.get_basket_columns(),
            transaction_items=context.transaction_items.select,
            has_tid=context.transaction_items.has_tid,
            items=context.predicates.quote_items(items),
        )
        return publish_rows(context, rows, with_tids=True)

    return execute_follow_up(parent, BASKETS, source, options, find_baskets)
