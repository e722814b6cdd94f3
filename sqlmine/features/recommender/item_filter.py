"""`only` and `excludes` of `.recommend`: restricts a model to the items that may be recommended."""

import os
from dataclasses import dataclass, field, replace
from typing import Any

lazy import pyarrow as pa

from sqlmine.backends import Column
from sqlmine.errors import InputError
from sqlmine.execution.result_table import ResultTable
from sqlmine.execution.run import RunInput
from sqlmine.options import SELECTION, Options, declare_option, validate_items
from sqlmine.pattern_counting.type_alignment import cast_to_label
from sqlmine.sources.database import describe_rows, is_table_or_query
from sqlmine.sources.loader import open_table
from sqlmine.sources.source_table import Origin, SourceTable
from sqlmine.sources.transaction_items import get_group_columns
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Sql, Table
from sqlmine.workspace import Workspace

# A short list is inlined, because `pa.array` imports pandas, which takes over a second.
_MAX_LITERALS = 1000


def _validate_items_or_source(name: str, value: Any) -> Any:
    """Return a source unchanged, and items as a tuple. Only the model can tell whether a string is an item."""
    is_table = hasattr(type(value), "columns") or hasattr(type(value), "schema")
    if isinstance(value, os.PathLike) or is_table:
        return value
    items = validate_items(name, value)
    return value if isinstance(value, str) else items


@dataclass(frozen=True, kw_only=True)
class ItemFilterOptions:
    """A mixin that precedes `Options`. As a subclass, it would reset the fields that a sibling base redeclares."""

    only: Any = declare_option(
        SELECTION,
        _validate_items_or_source,
        "Recommend only these items: a list, or a table, query, file or frame of items.",
        metavar="ITEM|SOURCE",
    )
    excludes: Any = declare_option(
        SELECTION, _validate_items_or_source, "As only, for the items never to recommend.", metavar="ITEM|SOURCE"
    )


@dataclass
class ItemFilter:
    model: ResultTable
    #: The (`per1`.., `item`) rows that pass, which `read_sources` sets. None if there is no filter.
    allowed_items: Table | None = field(default=None, init=False)

    def read_sources(self, run_input: RunInput) -> RunInput:
        """Read `only` and `excludes`, and add them to the run's inputs, which no output may overwrite."""
        workspace, options, origin = run_input.context.workspace, run_input.context.options, run_input.origin
        names = [name for name in ("only", "excludes") if getattr(options, name) is not None]
        if not names:
            return run_input
        candidates = workspace.materialize_template(
            "features/recommender/recommendable_items",
            model=self.model.select_rows(workspace),
            per=get_group_columns(self.model.per_names),
            item=workspace.render_sql("unnest(consequent)" if self.model.kind.sides else "consequent"),
        )
        kinds = {column.name: column.kind for column in workspace.engine.get_columns(candidates.name)}
        labels = {name: cast_to_label(workspace, Sql(f"k.{name}"), kind) for name, kind in kinds.items()}

        def has_item(text: str) -> bool:
            select = "SELECT count(*) FROM $candidates AS k WHERE $label = $text"
            quoted = workspace.engine.quote.quote_text(text)
            return bool(workspace.fetch_one(select, candidates=candidates, label=labels["item"], text=quoted)[0])

        allowed = candidates
        for name in names:
            value = getattr(options, name)
            if isinstance(value, str) and has_item(value):
                if is_table_or_query(workspace, value, looks_like_path=True):
                    raise InputError(f"{name}={value!r} is both an item and a table. Pass a list, or a SELECT.")
                value = (value,)
            rows = _open_items(workspace, name, value, options)
            if rows.origin.files and len(rows.columns) == 1 and has_item(rows.labels[0]):
                raise InputError(f"The file for {name} starts with the item {rows.labels[0]!r}. Add the header 'item'.")
            keys = {
                key: cast_to_label(workspace, workspace.engine.quote.quote_name("s", column.name), column.kind)
                for key, column in self._find_key_columns(rows, name, options).items()
            }
            same_key = syntax.join_conditions(
                workspace.render_sql("$a = $b" if key == "item" else "same($a, $b)", a=labels[key], b=label)
                for key, label in keys.items()
            )
            select = (
                "SELECT k.* FROM $items AS k SEMI JOIN $rows AS s ON $same_key"
                if name == "only"
                else "SELECT k.* FROM $items AS k ANTI JOIN $rows AS s ON $same_key"
            )
            allowed = workspace.store_table(
                "allowed_items", workspace.render_sql(select, items=allowed, rows=rows.from_clause, same_key=same_key)
            )
            origin += rows.origin
        self.allowed_items = allowed
        scope = ", counted per group" if self.model.per_names else ""
        note = f"Allowed by {' and '.join(names)}: {allowed.rows:,} of {candidates.rows:,} recommendable items{scope}."
        return replace(run_input, origin=origin + Origin(notes=(note,)))

    def filter_rows(self, workspace: Workspace, rows: Sql, column: str) -> Sql:
        """The `rows` whose `column` is an allowed item in their group."""
        if self.allowed_items is None:
            return rows
        return workspace.render_sql(
            "SELECT r.* FROM $rows AS r SEMI JOIN $allowed AS a ON a.item = $item AND $same_group",
            rows=rows,
            allowed=self.allowed_items,
            item=Sql(f"r.{column}"),
            same_group=syntax.match_keys("per", len(self.model.per_names), "a", "r", null_safe=True),
        )

    def _find_key_columns(self, rows: SourceTable, argument: str, options: Options) -> dict[str, Column]:
        """The item column of `rows`, and those of the model's group columns that it has."""
        if len(rows.columns) == 1:
            keys = {"item": rows.columns[0]}
        else:
            # A position refers to the columns of another source.
            names = [name for name in (options.item, self.model.description.parameters.get("item"), "item") if name]
            item = next(filter(None, (rows.find_column(name) for name in names if not name.isdigit())), None)
            if not item:
                raise InputError(f"{argument} needs one column or a column 'item', and has {', '.join(rows.labels)}.")
            groups = {f"per{n}": rows.find_column(name) for n, name in enumerate(self.model.per_names, start=1)}
            keys = {"item": item} | {key: column for key, column in groups.items() if column}
        if keys["item"].is_list:
            raise InputError(f"{argument} needs one item per row, and its item column holds lists.")
        return keys


def _open_items(workspace: Workspace, argument: str, value: Any, options: Options) -> SourceTable:
    if isinstance(value, tuple):
        if 0 < len(value) <= _MAX_LITERALS and all(type(item) in (str, int) for item in value):
            literals = [workspace.engine.quote.quote_text(str(item)) for item in value]
            return describe_rows(workspace, workspace.render_sql("SELECT unnest([$items]) AS item", items=literals))
        try:
            value = pa.table({"item": pa.array(value, None if value else pa.string())})
        except pa.ArrowException, OverflowError, ValueError:
            raise InputError(f"The items of {argument} must be of one type, and not missing.") from None
    try:
        return open_table(workspace, value, options)
    except InputError as error:
        raise InputError(f"{argument} is neither an item that the model recommends nor a source. {error}") from error
