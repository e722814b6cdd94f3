"""Encodes a result's rows for the report's scripts.

Each column is dictionary-encoded: its distinct values in ascending order, and an index for each row (-1 for NULL).
This keeps the file small, and lets the page use counting sort and integer comparisons.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import asdict
from math import isfinite
from typing import Any

lazy import pyarrow as pa

from sqlmine.visualization.roles import EXPLANATION_COLUMN, ColumnRoles, format_group_name
from sqlmine.visualization.text import sanitize_text, to_list

type EncodedColumn = dict[str, Any]


def encode_rows(rows: pa.Table, roles: ColumnRoles) -> dict[str, Any]:
    cells = {side: [tuple(to_list(cell)) for cell in rows[side].to_pylist()] for side in roles.sides}
    names = _get_item_labels(rows, roles, cells)
    items = sorted(names, key=lambda item: names[item].casefold())
    indexes = {item: index for index, item in enumerate(items)}

    # Both sides share one dictionary of itemsets, so swapping a rule's two indexes gives its reverse.
    itemsets = _encode_dictionary(
        [cell for side in cells.values() for cell in side], key=lambda cell: [indexes[item] for item in cell]
    )
    sides = [itemsets["codes"][index * len(rows) : (index + 1) * len(rows)] for index in range(len(cells))]
    patterns = list(zip(*sides, strict=True))
    group_keys = (
        zip(*(rows[name].to_pylist() for name in roles.group_columns), strict=True)
        if roles.group_columns
        else [()] * len(rows)
    )
    groups = _encode_dictionary(list(group_keys), key=lambda group: [(value is None, value) for value in group])
    return {
        "length": len(rows),
        "items": {"codes": [_to_json_value(item) for item in items], "names": [names[item] for item in items]},
        "sets": [[indexes[item] for item in cell] for cell in itemsets["values"]],
        "sides": [{"name": name, "codes": codes} for name, codes in zip(roles.sides, sides, strict=True)],
        "groups": {
            "columns": roles.group_columns,
            "codes": groups["codes"],
            "values": [format_group_name(group) for group in groups["values"]],
            "cells": [[_to_json_value(value) for value in group] for group in groups["values"]],
        },
        "patterns": _encode_dictionary(patterns)["codes"],
        "reverseRows": _find_reverse_rows(groups["codes"], patterns) if roles.can_mirror else None,
        "metrics": [term | _encode_metric(rows[term["name"]].to_pylist()) for term in build_terms(roles)],
        "explanations": [_to_json_value(text) for text in rows[EXPLANATION_COLUMN].to_pylist()]
        if EXPLANATION_COLUMN in set(rows.column_names) - set(roles.group_columns)
        else None,
    }


def build_terms(roles: ColumnRoles) -> list[dict[str, Any]]:
    """Return each metric's name and `Term` fields in column order. A recount starts with before, after and change."""
    terms = {name: {"name": name, **asdict(roles.get_term(name))} for name in roles.metrics}
    if not (proportion := find_recounted_proportion(roles)):
        return list(terms.values())
    title = terms[proportion]["title"]
    terms[f"{proportion}_change"] |= {
        "title": "Change in points",
        "description": f"{title} after, less {title.lower()} before, in percentage points.",
        "number_format": "points",
        "is_main": True,
    }
    names = [f"was_{proportion}", proportion, f"{proportion}_change"]
    for name in roles.metrics:
        if f"was_{name}" in terms:
            terms[name]["title"] += " after"
            if name == "support" != proportion:
                terms[name]["is_main"] = terms["was_support"]["is_main"] = False
            names += [f"was_{name}", name]
    return [terms[name] for name in dict.fromkeys([*names, *terms])]


def find_recounted_proportion(roles: ColumnRoles) -> str | None:
    """Return the metric whose change a recount shows, or None for any other result."""
    previous = roles.find_metric("was_confidence", "was_support")
    return previous and previous.removeprefix("was_")


def _get_item_labels(rows: pa.Table, roles: ColumnRoles, cells: dict[str, list[tuple[Any, ...]]]) -> dict[Any, str]:
    """Map each item to its label, with the item code appended if the label is not unique."""
    labels: dict[Any, Any] = {}
    for side, column in roles.label_columns.items():
        names = cells[side] if column == side else map(tuple, map(to_list, rows[column].to_pylist()))
        for items, item_labels in dict(zip(cells[side], names, strict=True)).items():
            labels.update(zip(items, item_labels, strict=True))
    label_counts = Counter(labels.values())
    return {
        item: sanitize_text(str(name) if label_counts[name] == 1 else f"{name} ({item})")
        for item, name in labels.items()
    }


def _encode_dictionary(cells: list[Any], key: Callable[[Any], Any] | None = None) -> EncodedColumn:
    values = sorted(set(cells) - {None}, key=key or (lambda value: value))
    indexes = {value: index for index, value in enumerate(values)}
    return {"values": values, "codes": [indexes.get(cell, -1) for cell in cells]}


def _encode_metric(cells: Iterable[Any]) -> EncodedColumn:
    column = _encode_dictionary([None if cell is None or cell != cell else float(cell) for cell in cells])
    # JSON has no infinity, but JavaScript parses an overflowing number as Infinity.
    values = [value if isfinite(value) else "-1e999" if value < 0 else "1e999" for value in column["values"]]
    return {"values": values, "codes": column["codes"]}


def _find_reverse_rows(groups: list[int], patterns: list[tuple[int, ...]]) -> list[int]:
    """For each rule, return the index of the reverse rule in the same group, or -1."""
    keys = list(zip(groups, patterns, strict=True))
    rows = {key: index for index, key in enumerate(keys)}
    return [rows.get((group, pattern[::-1]), -1) for group, pattern in keys]


def _to_json_value(cell: object) -> object:
    """Return None and JavaScript-safe integers unchanged, and any other value as sanitized text."""
    return cell if cell is None or (type(cell) is int and abs(cell) < 2**53) else sanitize_text(str(cell))
