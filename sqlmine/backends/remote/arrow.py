"""Converts DB-API rows to Arrow. DB-API has no standard types, so they are inferred from the values."""

import datetime
import decimal
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

_MAX_DIGITS = 38
_KNOWN_TO_ARROW = (bool, int, float, str, bytes, bytearray, memoryview, datetime.date, datetime.timedelta)


def convert_from_rows(rows: Sequence[Sequence[Any]], names: list[str]) -> Iterator[pa.Table]:
    """One table, or where a column mixes types, as SQLite's may, one for each combination of them."""
    columns = [[row[n] for row in rows] for n in range(len(names))]
    column_types = [set(map(type, values)) - {type(None)} for values in columns]
    mixed_indexes = [n for n, value_types in enumerate(column_types) if len(value_types) > 1]
    if not mixed_indexes:
        yield pa.table([_build_array(values) for values in columns], names=names)
        return
    rows_by_types = defaultdict(list)
    for row in rows:
        rows_by_types[tuple(type(row[n]) for n in mixed_indexes)].append(row)
    for part in rows_by_types.values():
        yield from convert_from_rows(part, names)


def convert_to_rows(table: pa.Table | pa.RecordBatch) -> list[tuple[Any, ...]]:
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


def _build_array(values: list[Any]) -> pa.Array:
    first = next((value for value in values if value is not None), None)
    if hasattr(first, "__array__"):  # A NumPy array or scalar.
        return _build_array([None if value is None else value.tolist() for value in values])
    if isinstance(first, list | tuple):
        elements = _build_array([element for value in values for element in value or ()])
        lengths = pa.array([0, *(len(value or ()) for value in values)], pa.int32())
        return pa.ListArray.from_arrays(pc.cumulative_sum(lengths), elements)
    if isinstance(first, datetime.datetime) and first.tzinfo:
        return pa.array(values, pa.timestamp("us", "UTC"))
    if first is None or isinstance(first, _KNOWN_TO_ARROW):
        with suppress(OverflowError):  # An integer of more than 63 bits becomes a decimal.
            return pa.array(values)
    texts = pa.array([None if value is None else _format_text(value) for value in values], pa.string())
    return parse_decimals(texts) if isinstance(first, int | decimal.Decimal) else texts


def _format_text(value: object) -> str:
    if isinstance(value, dict):
        return json.dumps(value, sort_keys=True, default=str)
    return format(value, "f") if isinstance(value, decimal.Decimal) else str(value)


def parse_decimals(texts: pa.Array, nan_as_null: bool = True) -> pa.Array:
    """Parse decimals. Return floats if no decimal type fits."""
    if nan_as_null:
        texts = pc.if_else(pc.equal(texts, "NaN"), None, texts)
    fractions = pc.replace_substring_regex(texts, r"^[^.]*\.?", "")
    scale = pc.max(pc.binary_length(fractions)).as_py() or 0
    with suppress(pa.ArrowInvalid):
        return texts.cast(pa.decimal128(_MAX_DIGITS, min(scale, _MAX_DIGITS)))
    return texts.cast(pa.float64())


def get_common_type(types: Sequence[pa.DataType]) -> pa.DataType:
    """The common supertype of `types`, or string if there is none."""
    known = list({data_type for data_type in types if data_type != pa.null()})
    if len(known) < 2:
        return known[0] if known else pa.null()
    if all(map(pa.types.is_list, known)):
        return pa.list_(get_common_type([data_type.value_type for data_type in known]))
    if all(map(pa.types.is_integer, known)) and pa.uint64() not in known:
        return pa.int64()
    if all(pa.types.is_integer(data_type) or pa.types.is_decimal(data_type) for data_type in known):
        return pa.decimal128(_MAX_DIGITS, max(getattr(data_type, "scale", 0) for data_type in known))
    is_number = (pa.types.is_integer, pa.types.is_decimal, pa.types.is_floating)
    return pa.float64() if all(any(test(data_type) for test in is_number) for data_type in known) else pa.string()


def concatenate_tables(parts: Sequence[pa.Table]) -> pa.Table:
    types = [get_common_type(column_types) for column_types in zip(*(part.schema.types for part in parts), strict=True)]
    schema = pa.schema(zip(parts[0].column_names, types, strict=True))
    return pa.concat_tables(part.cast(schema) for part in parts)
