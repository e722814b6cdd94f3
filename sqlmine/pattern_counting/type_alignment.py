"""Aligns the item and group types of a source with those of a result, for example if one came from a text file."""

from collections.abc import Sequence
from dataclasses import replace

from sqlmine.sources.transaction_items import TransactionItems
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Sql
from sqlmine.workspace import Workspace

_NUMERIC_KINDS = {"integer", "float", "decimal"}


def cast_to_label(workspace: Workspace, value: Sql, kind: str = "text") -> Sql:
    """`value` as text that compares by bytes. For the `kind` float or decimal, 1.0 becomes '1' and NaN becomes NULL.

    One missing value converts an integer column of a data frame to floats.
    """
    text = workspace.render_sql("CAST($value AS TEXT)", value=value)
    if kind in ("float", "decimal"):
        text = workspace.render_template("pattern_counting/number_to_text", value=value)
    return workspace.render_sql("as_label($text)", text=text)


def align_types(workspace: Workspace, source: TransactionItems, result: Sql, sides: Sequence[str]) -> TransactionItems:
    """`source` with the types of `result`, which has `per1`.. and the lists of items named in `sides`.

    Where the types differ, an item that `result` lacks becomes NULL.
    """
    select_items = "SELECT unnest($side) AS item FROM $result AS r"
    items = syntax.build_union(workspace.render_sql(select_items, side=Sql(side), result=result) for side in sides)
    grouped = align_group_types(workspace, source.select, result, len(source.per_names))
    select = _align_column(workspace, grouped, items, "item")
    return source if select == source.select else replace(source, select=select).resolve_types(workspace.engine)


def align_group_types(workspace: Workspace, rows: Sql, result: Sql, group_columns: int) -> Sql:
    """`rows` with the types of `per1`.. in `result`. If the types differ, groups that `result` lacks are dropped."""
    for column in syntax.get_columns("per", group_columns):
        rows = _align_column(workspace, rows, result, column.name)
    return rows


def _align_column(workspace: Workspace, rows: Sql, target: Sql, name: str) -> Sql:
    columns = {column.name: column for column in workspace.engine.get_columns(rows)}
    old, (new,) = columns.pop(name), (column for column in workspace.engine.get_columns(target) if column.name == name)
    if old.sql_type == new.sql_type:
        return rows

    def build_key(value: Sql) -> Sql:
        # 1.5 and 1.50 differ as text.
        if old.kind != new.kind and {old.kind, new.kind} <= _NUMERIC_KINDS:
            return workspace.render_sql("CAST($value AS DOUBLE)", value=value)
        return cast_to_label(workspace, value)

    values = workspace.render_sql("SELECT DISTINCT $name AS value FROM $rows AS r", name=Sql(name), rows=target)
    keyed = workspace.render_sql("SELECT value, $key AS key FROM $rows AS v", key=build_key(Sql("value")), rows=values)
    other_columns = [workspace.engine.quote.quote_name("r", other) for other in columns]
    return workspace.render_template(
        "pattern_counting/align_type",
        columns=[*other_columns, workspace.add_alias(Sql("v.value"), name)],
        rows=rows,
        targets=workspace.store_table("targets", keyed),
        key=build_key(Sql(f"r.{name}")),
        keeps_unknown=name == "item",
    )
