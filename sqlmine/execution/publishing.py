"""Stores the rows of a run as the result table, with its public columns and order."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from sqlmine.execution import hints, patterns
from sqlmine.extensions.context import MiningContext
from sqlmine.extensions.labels import ITEM_NAMES_TABLE, Labels
from sqlmine.extensions.result_kind import Direction
from sqlmine.mining import Pass, SourceStatistics
from sqlmine.templates.fragments import Sql, Table, TemplateParameter

ALL_ITEMSETS_TABLE = "all_itemsets"


@dataclass(frozen=True)
class RunOutput:
    """The return value of a run function."""

    table: Table
    group_names: list[str]
    order: dict[str, str]
    notes: list[str]
    retained_tables: dict[str, Table]
    #: None if the run did not run pass 1.
    statistics: SourceStatistics | None
    #: Whether `statistics` were computed from derived transaction items instead of the source's.
    has_derived_statistics: bool = False
    passes: list[Pass] = field(default_factory=list)
    rules_checked: int | None = None
    details: dict[str, Any] = field(default_factory=dict)

    def add_notes(self, *notes: str) -> Self:
        return replace(self, notes=[*self.notes, *notes])


def has_labels(context: MiningContext) -> bool:
    return context.options.labels is not None and bool(context.kind.item_columns)


def publish_patterns(context: MiningContext, mined_context: MiningContext, rows: Sql) -> RunOutput:
    """Publish the itemsets or rules that `mined_context` found, with the columns and order of its options."""
    names: dict[str, str] = {}
    for name in (*context.kind.columns, *patterns.get_added_columns(mined_context)):
        names.setdefault(name.lower(), name)
    by, direction = patterns.resolve_ranking(mined_context)
    order = {names[by.lower()]: direction} if mined_context.options.by else {}
    order |= {name: direction for name, direction in context.kind.order.items() if name not in order}
    mined = mined_context.mined
    output = publish_rows(context, rows, dict.fromkeys(names.values()), order=order, statistics=mined.statistics)
    if mined_context is not context:
        output = output.add_notes(*(note for note in _collect_notes(mined_context) if note not in output.notes))
    if not output.table.rows:
        output = output.add_notes(*hints.build_empty_result_hints(mined_context))
    if mined.all_itemsets:
        output.retained_tables[ALL_ITEMSETS_TABLE] = mined.all_itemsets
    return replace(output, passes=mined.passes, rules_checked=mined_context.rules_checked)


def publish_rows(
    context: MiningContext,
    rows: Sql | Table,
    columns: Mapping[str, TemplateParameter | None] | None = None,
    *,
    statistics: SourceStatistics | None = None,
    notes: Sequence[str] = (),
    with_tids: bool = False,
    order: Mapping[str, Direction] | None = None,
    groups_last: bool = False,
) -> RunOutput:
    """`columns` maps each name to its SQL, or to None for a measure or a column of `rows`."""
    workspace, kind = context.workspace, context.kind
    columns = dict.fromkeys(kind.columns) if columns is None else columns
    reserved_names = [*columns, "n", *(kind.label_columns if has_labels(context) else ())]
    tid_names = context.transaction_items.tid_names if with_tids else ()
    tids = _deduplicate_names(tid_names if len(tid_names) != 1 else ["tid"], reserved_names)
    group_names = _deduplicate_names(context.per_names, [*reserved_names, *tids])
    keys = dict(zip(group_names, context.get_group_columns(), strict=False))
    if with_tids:
        keys |= dict(zip(tids, context.transaction_items.get_tid_columns(), strict=True))
    key_order, row_order = dict.fromkeys(keys, "ASC"), dict(kind.order if order is None else order)
    sort_order = {**row_order, **key_order} if groups_last else {**key_order, **row_order}
    existing_names = {
        column.name for column in workspace.engine.get_columns(rows.name if isinstance(rows, Table) else rows)
    }
    values: dict[str, TemplateParameter] = {**keys}
    for name, sql in columns.items():
        values[name] = (
            (Sql(name) if name in existing_names else patterns.build_column_sql(name)) if sql is None else sql
        )
    projections = [workspace.add_alias(sql, workspace.engine.quote.quote_name(name)) for name, sql in values.items()]
    table = workspace.store_table(
        kind.name, workspace.render_sql("SELECT $columns FROM $rows AS r", columns=projections, rows=rows)
    )
    retained_tables: dict[str, Table] = {}
    for labels in context.get_extensions(Labels):
        table = labels.add_label_columns(context, table)
        retained_tables = {ITEM_NAMES_TABLE: labels.names} if labels.names else {}
    return RunOutput(table, group_names, sort_order, [*notes, *_collect_notes(context)], retained_tables, statistics)


def _collect_notes(context: MiningContext) -> list[str]:
    return [note for extension in context.extensions for note in extension.notes]


def _deduplicate_names(names: Iterable[str], reserved_names: list[str]) -> list[str]:
    """Append underscores to each name until it differs, ignoring case, from all other column names."""
    unique_names: list[str] = []
    for name in names:
        while name.lower() in map(str.lower, [*reserved_names, *unique_names]):
            name += "_"
        unique_names.append(name)
    return unique_names
