"""Converts transaction attributes to items `column=value`, and bins the numeric ones."""

import math
from dataclasses import replace
from itertools import pairwise

from sqlglot import exp

from sqlmine.backends import Column
from sqlmine.errors import InputError, LimitError
from sqlmine.sources.transaction_items import TransactionItems
from sqlmine.templates import syntax
from sqlmine.templates.fragments import NULL, Sql
from sqlmine.workspace import Workspace

#: Without `bins`, a numeric attribute with over `_MAX_UNBINNED_VALUES` distinct values gets `_DEFAULT_BINS` bins.
_MAX_UNBINNED_VALUES, _DEFAULT_BINS = 10, 4
_MAX_BINS = 1000


def add_attributes(workspace: Workspace, items: TransactionItems) -> TransactionItems:
    """Append the attribute items. The input is scanned several times, so it must be materialized."""
    if not items.attributes:
        return items
    extras = {name: column for name, column in items.extras.items() if name not in items.attributes}
    base = replace(items, extras=extras, attributes={})
    keys = base.get_non_item_columns()
    null_columns = {name: workspace.add_alias(NULL, name) for name in items.item_extras}
    template = "SELECT $keys, as_label(CAST(item AS TEXT)) AS item FROM $source AS l"
    selects = [workspace.render_sql(template, keys=keys, source=items.select)]
    resolved = {}
    for name, (label, bins) in items.attributes.items():
        resolved[label] = _resolve_bins(workspace, items, items.extras[name], label, bins)
        attribute = workspace.render_template(
            "sources/attribute_items",
            keys=[null_columns.get(key.name, key) for key in keys],
            basket_columns=[key for key in keys if key.name not in null_columns],
            attribute=exp.column(name),
            prefix=workspace.engine.quote.quote_text(f"{label}="),
            text=_format_attribute(workspace, items.extras[name], resolved[label]),
            source=items.select,
            has_tid=items.has_tid,
        )
        selects.append(attribute)
    stored = workspace.store_table("items_and_attributes", syntax.build_union(selects))
    workspace.drop_tables_except(workspace.get_table_names() - {items.select})
    return replace(base, select=stored.name, bins=resolved).resolve_types(workspace.engine)


def _resolve_bins(
    workspace: Workspace, items: TransactionItems, column: Column, label: str, bins: int | list[float] | None
) -> int | list[float]:
    """Return the bin edges, or 0 for one item per value, or 1 for a single bin."""
    if column.is_list:
        raise InputError(f"An attribute holds one value a row, and the column {label!r} holds lists.")
    if column.kind not in ("integer", "float", "decimal"):
        if bins:
            raise InputError(f"bins needs numbers, and the column {label!r} is of type {column.sql_type}.")
        return 0
    amount = _cast_to_number(workspace, column)
    if bins is None:
        count = "SELECT count(DISTINCT $amount) FROM $source AS l WHERE $has_tid"
        (distinct_count,) = workspace.fetch_one(count, amount=amount, source=items.select, has_tid=items.has_tid)
        bins = _DEFAULT_BINS if distinct_count > _MAX_UNBINNED_VALUES else 0
    if (len(bins) + 1 if isinstance(bins, list) else bins) > _MAX_BINS:
        raise LimitError(f"bins may make at most {_MAX_BINS:,} bins of {label!r}. With 0, each value is an item.")
    if isinstance(bins, list) or bins < 2:
        return bins
    basket = items.get_basket_columns()
    select = workspace.render_template(
        "sources/bin_edges", bins=bins, basket=basket, amount=amount, source=items.select, has_tid=items.has_tid
    )
    return [edge for (edge,) in sorted(workspace.engine.fetch_all(select))[1:] if math.isfinite(edge)] or 1


def _cast_to_number(workspace: Workspace, column: Column) -> Sql:
    return workspace.render_sql("$x" if column.kind == "integer" else "CAST($x AS DOUBLE)", x=exp.column(column.name))


def _format_attribute(workspace: Workspace, column: Column, bins: int | list[float]) -> Sql:
    if not bins:
        # Engines format the float 2 as either 2 or 2.0.
        integer_text = "CASE WHEN abs($x) < 1e15 AND $x = floor($x) THEN CAST(CAST($x AS BIGINT) AS TEXT) END"
        text = f"coalesce({integer_text}, CAST($x AS TEXT))" if column.kind == "float" else "CAST($x AS TEXT)"
        return workspace.render_sql(text, x=exp.column(column.name))
    raw_edges = bins if isinstance(bins, list) else []
    edges = [int(edge) if edge == int(edge) and abs(edge) < 2**63 else float(edge) for edge in raw_edges]
    amount, quote = _cast_to_number(workspace, column), workspace.engine.quote
    predicates = [workspace.render_sql("$x < $edge", x=amount, edge=edge) for edge in edges]
    predicates.append(workspace.render_sql("$x IS NOT NULL", x=amount))
    names = [quote.quote_text(f"[{low}, {high})") for low, high in pairwise([-math.inf, *edges, math.inf])]
    branches = [f"WHEN {predicate} THEN {name}" for predicate, name in zip(predicates, names, strict=True)]
    return Sql(f"(CASE {' '.join(branches)} END)")
