"""Reads an argument that maps each item to a text, such as its name or category, from a column or another source."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

lazy import pyarrow as pa

from sqlmine.errors import InputError
from sqlmine.extensions.context import MiningContext
from sqlmine.pattern_counting.type_alignment import cast_to_label
from sqlmine.sources.loader import open_table
from sqlmine.sources.source_table import Origin
from sqlmine.sources.transaction_items import ExtraColumn, TransactionItems
from sqlmine.templates.fragments import Sql, Table, TemplateParameter
from sqlmine.workspace import Workspace

#: SOURCE:ITEM,NAME. A query selects its own columns, and may contain the same punctuation.
_COLUMN_SELECTION = re.compile(r"(?!.*\bselect\s)(.*[^:]):([^:,/\\]+),([^:,/\\]+)", re.IGNORECASE | re.DOTALL)


def get_mapping_columns(context: MiningContext, argument: str) -> list[ExtraColumn]:
    """A string may name a column of the source."""
    value = getattr(context.options, argument)
    return [ExtraColumn(argument, value, is_optional=True, of_item=True)] if isinstance(value, str) else []


def read_item_mapping(
    context: MiningContext, transaction_items: TransactionItems, argument: str, noun: str, plural: str
) -> tuple[Table, Origin]:
    """Return rows of (code, name), both as text, and the input that was read. The nouns are for error messages."""
    workspace, source = context.workspace, getattr(context.options, argument)
    if argument in transaction_items.extras:
        return store_most_frequent_names(workspace, transaction_items.select, Sql("item"), Sql(argument)), Origin()
    if isinstance(source, Mapping | list | tuple) or getattr(source, "ndim", None) == 1:
        source = _convert_to_table(source, argument, noun, has_index_items=transaction_items.item.kind == "integer")
    names: list[str] = []
    if isinstance(source, str) and (match := _COLUMN_SELECTION.fullmatch(source)) and not Path(source).exists():
        source, *names = match.groups()
    try:
        rows = open_table(workspace, source, context.options)
    except InputError as error:
        raise InputError(f"{argument} is neither a column of the source nor a source of {plural}. {error}") from error
    columns = [rows.require_column(name, argument) for name in names] or rows.columns
    if len(columns) != 2 or any(column.is_list for column in columns):
        labels = list(map(rows.get_label, columns))
        hint = f" Select two, or name them after the file or table, as in 'SOURCE:{','.join(labels[:2])}'."
        raise InputError(
            f"{argument} needs two columns, the item and its {noun}, and has {', '.join(labels)}."
            + (hint if len(columns) > 2 else "")
        )
    code, name = (workspace.engine.quote.quote_name(column.name) for column in columns)
    if columns[0].kind == "float" and transaction_items.item.kind != "float":
        code = cast_to_label(workspace, code, "float")
    return store_most_frequent_names(workspace, rows.from_clause, code, name), rows.origin


def store_most_frequent_names(workspace: Workspace, rows: TemplateParameter, code: Sql, name: Sql) -> Table:
    return workspace.materialize_template("extensions/labels/most_frequent_names", rows=rows, code=code, name=name)


def _convert_to_table(names: Any, argument: str, noun: str, has_index_items: bool) -> object:
    """Convert a dict, a list of pairs, a pandas Series, or a list of texts by index. None and NaN become NULL."""
    try:
        is_indexed = has_index_items and not hasattr(names, "keys") and all(isinstance(name, str) for name in names)
        mapping = dict(enumerate(names) if is_indexed else names)
        return pa.table(
            {
                "item": list(mapping) or pa.array([], "str"),
                "name": pa.array(list(mapping.values()), from_pandas=True).cast("str"),
            }
        )
    except TypeError, ValueError, NotImplementedError:
        raise InputError(
            f"{argument} must pair each item with its {noun}, and the items must be of one type, as must each {noun}."
        ) from None
