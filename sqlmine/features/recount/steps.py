"""`recount`: a result's itemsets or rules, counted in other baskets. `compare` counts them in the same way."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

from sqlglot import exp

from sqlmine.errors import InputError
from sqlmine.execution import patterns
from sqlmine.execution.description import PREVIOUS_RUN
from sqlmine.execution.follow_up import execute_follow_up
from sqlmine.execution.inheritance import parse_call
from sqlmine.execution.publishing import RunOutput, publish_rows
from sqlmine.execution.result_table import ResultTable
from sqlmine.extensions.context import InputTransactions, MiningContext
from sqlmine.extensions.result_kind import ITEMSETS, RULES, ResultKind
from sqlmine.measures import build_measure_sql, is_measure
from sqlmine.mining import ItemCounts, SourceStatistics, count_items
from sqlmine.options import SOURCE, Options
from sqlmine.pattern_counting import align_group_types, align_types, count_patterns
from sqlmine.sources.transaction_items import ExtraColumn, match_groups
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Sql, Table, TemplateParameter

#: The arguments that add a column from the source's rows.
SOURCE_COLUMNS = ("customer", "value")
_PREVIOUS_METRICS = ("count", "support", "confidence", "lift", "adjusted_lift", "value")


@dataclass(frozen=True)
class RecountOptions(Options):
    call_name = "recount"
    accepted_arguments = (SOURCE, *SOURCE_COLUMNS, "measures", "adjust", "taxonomy", "labels", "max_rows", "progress")
    common_arguments = ("where", "tid", "item")
    #: The parent's arguments that apply to any source.
    inherited_arguments: ClassVar[tuple[str, ...]] = ("measures", "adjust")

    def get_extra_columns(self, parent: ResultTable) -> list[ExtraColumn]:
        return []


@dataclass(frozen=True)
class CountedRows:
    #: The context with its transaction items cast to the types of the rows.
    context: MiningContext
    rows: Sql
    previous_columns: list[str]
    statistics: SourceStatistics
    notes: list[str]


def recount_result(parent: ResultTable, source: object, arguments: dict[str, Any]) -> ResultTable:
    kind = get_pattern_kind(parent, "recount")
    return execute_recount(parent, kind, source, arguments, RecountOptions, _recount_patterns)


def execute_recount(
    parent: ResultTable,
    kind: ResultKind,
    source: object,
    arguments: dict[str, Any],
    options_class: type[RecountOptions],
    work: Callable[[MiningContext, ResultTable], RunOutput],
) -> ResultTable:
    parameters = parent.description.parameters
    for name, argument in options_class.get_accepted_arguments().items():
        if arguments.get(name) is not None:
            arguments[name] = argument.check(name, arguments[name])
        if argument.only not in (None, kind.plural) and arguments.get(name):
            raise InputError(f"{name} applies to {argument.only}, not to {kind.plural}.")
    measure_arguments = get_inherited_arguments(parent, *options_class.inherited_arguments)
    source_arguments = parent.get_source_arguments() | measure_arguments | {"where": None}
    if source is not None or arguments.get("where") != parameters.get("where"):
        source_arguments["n_transactions"] = None
    # Another source may lack the first one's columns or layout, but an iterator can be read only once.
    attempts = [
        source_arguments | get_inherited_arguments(parent, *SOURCE_COLUMNS),
        source_arguments,
        measure_arguments,
    ]
    if source is None:
        attempts = attempts[:1]
    elif isinstance(source, Iterator):
        attempts = attempts[-1:]

    def run_and_record_parent(context: MiningContext) -> RunOutput:
        output = work(context, parent)
        return replace(output, details=output.details | {PREVIOUS_RUN: parent.description.get_run_scope()})

    errors = []
    for defaults in attempts:
        try:
            options = parse_call(options_class, source, arguments, parent, defaults)
            extras = options.get_extra_columns(parent)
            return execute_follow_up(parent, kind, source, options, run_and_record_parent, extras)
        except InputError as error:
            errors.append(error)
    # The last attempt infers the layout, so the preceding attempt has the more specific error.
    raise errors[-2] if len(errors) > 1 else errors[0]


def _recount_patterns(context: MiningContext, parent: ResultTable) -> RunOutput:
    counted = count_previous_rows(context, parent, parent.select_rows(context.workspace))
    return publish_counted_rows(
        counted.context, counted.rows, counted.previous_columns, statistics=counted.statistics, notes=counted.notes
    )


def get_column_names(parent: ResultTable) -> set[str]:
    """The names of the columns of `parent`, except those of its groups."""
    return {column.name for column in parent.workspace.engine.get_columns(parent.table.name)} - {
        *parent.description.per
    }


def count_previous_rows(context: MiningContext, parent: ResultTable, rows: Sql) -> CountedRows:
    """Count `rows`, which are those of `parent`. Retain the previous value of each metric that both runs have."""
    metrics = get_column_names(parent) & {*context.kind.columns, *patterns.get_added_columns(context)}
    previous_columns = {f"was_{name}": name for name in _PREVIOUS_METRICS if name in metrics}
    with context.workspace.engine.use_snapshot():
        item_counts = count_groups(context)
        context, counted_rows = _count_in_own_groups(context, item_counts.groups, rows, previous_columns)
    (missing_count,) = context.workspace.fetch_one("SELECT count(*) FROM $rows AS r WHERE count = 0", rows=counted_rows)
    notes = [f"Recounted; the columns was_... have the previous values. Rows with a count of 0: {missing_count:,}."]
    for name in ("where", "n_transactions", *SOURCE_COLUMNS):
        if (old := parent.description.parameters.get(name)) and not getattr(context.options, name):
            notes.append(f"The first run's {name}={old!r} is not applied here.")
    return CountedRows(context, counted_rows.name, list(previous_columns), item_counts.source_statistics, notes)


def _count_in_own_groups(
    context: MiningContext, groups: Table, previous_rows: Sql, previous_columns: dict[str, str]
) -> tuple[MiningContext, Table]:
    """Return the context with its transaction items cast to the types of `previous_rows`, and the counted rows."""
    workspace = context.workspace
    keys = [*(column.name for column in context.get_group_columns()), *context.kind.sides]
    columns = [*map(Sql, keys), *(workspace.add_alias(Sql(old), new) for new, old in previous_columns.items())]
    rows = workspace.store_table(
        "previous_rows",
        workspace.render_sql("SELECT $columns FROM $rows AS r", columns=columns, rows=previous_rows),
        numbered=True,
    )
    cast_groups = partial(align_group_types, workspace, result=previous_rows, group_columns=len(context.per_names))
    grouped_rows = workspace.render_template(
        "features/recount/group_sizes",
        rows=rows,
        columns=[Sql(f"r.{name}") for name in (*keys, *previous_columns)],
        groups=cast_groups(groups.name),
        same_group=match_groups(context.per_names, "r", "g"),
    )
    original = replace(context.source_items, select=cast_groups(context.source_items.select))
    extended = align_types(workspace, context.transaction_items, previous_rows, context.kind.sides)
    context = replace(context, input_transactions=InputTransactions(original, extended))
    pattern_table = store_patterns(context, rows, [Sql("rowid AS id"), *context.get_group_columns()])
    counts = workspace.render_sql(
        "SELECT *, 0 AS class FROM $counts AS c",
        counts=count_patterns(workspace, context.transaction_items, pattern_table),
    )
    return context, join_counts(context, grouped_rows, pattern_table, counts)


def get_pattern_kind(parent: ResultTable, call: str) -> ResultKind:
    if parent.kind is RULES or parent.kind.sides == ITEMSETS.sides:
        return RULES if parent.kind is RULES else ITEMSETS
    raise InputError(f"{call} counts itemsets and rules within baskets, and this result holds {parent.kind.plural}.")


def get_inherited_arguments(parent: ResultTable, *names: str) -> dict[str, Any]:
    return {name: parent.description.parameters.get(name) for name in names}


def count_groups(context: MiningContext) -> ItemCounts:
    context.workspace.progress.set_status(f"counting {context.kind.plural} in the baskets")
    return count_items(context.workspace, context.transaction_items, context.options)


def store_patterns(context: MiningContext, rows: Table, keys: TemplateParameter, side_count: int = 3) -> Table:
    """Store `keys` and the patterns to count for `rows`: the full itemset (side 0) and a rule's sides (1, 2)."""
    item_lists: list[TemplateParameter] = [context.full_itemset]
    if context.kind.has_measures:
        item_lists += map(Sql, context.kind.sides)
    select = "SELECT $keys, $side AS side, $items AS items FROM $rows AS r"
    parts = (
        context.workspace.render_sql(select, side=side, keys=keys, items=items, rows=rows)
        for side, items in enumerate(item_lists[:side_count])
    )
    return context.workspace.store_table("patterns", syntax.build_union(parts), numbered=True)


def join_counts(context: MiningContext, rows: Sql, pattern_table: Table, counts: TemplateParameter) -> Table:
    return context.workspace.materialize_template(
        "features/recount/row_counts", rows=rows, items=context.full_itemset, patterns=pattern_table, counts=counts
    )


def publish_counted_rows(context: MiningContext, rows: Sql, last_columns: list[str], **settings: Any) -> RunOutput:
    """Publish rows whose counts may be 0, with the columns that the options request."""
    columns: dict[str, TemplateParameter | None] = {}
    for name in (*context.kind.columns, *patterns.get_added_columns(context), *last_columns):
        if name.lower() not in map(str.lower, columns):
            columns[name] = _build_nullable_measure(context, name) if is_measure(name) else None
    output = publish_rows(context, patterns.select_result_rows(context, rows), columns, **settings)
    return replace(output, details={"recounted": True})


def _build_nullable_measure(context: MiningContext, name: str) -> TemplateParameter:
    """NULL where a count of 0 leaves the measure undefined."""
    measure = build_measure_sql(name).copy()
    for division in reversed(list(measure.find_all(exp.Div))):
        division.set("expression", exp.Nullif(this=division.expression, expression=exp.convert(0)))
    if name.lower() != "conviction":
        return measure
    # Conviction is infinite at confidence 1, but undefined if the antecedent count is 0.
    return context.workspace.render_sql("CASE WHEN antecedent_count > 0 THEN $conviction END", conviction=measure)
