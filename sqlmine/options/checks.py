"""Validators. Each takes an argument's name and value, and returns the normalized value or raises InputError."""

import datetime
import numbers
import os
import re
import reprlib
import sys
import uuid
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlmine.errors import InputError, suggest_choice
from sqlmine.measures import resolve_measure_name

type Check = Callable[[str, Any], Any]


# No engine accepts a NUL character or an unpaired surrogate in a statement.
_INVALID_CHARACTER = re.compile("[\0\ud800-\udfff]")
_ITEM_TYPES = (str, bytes, numbers.Number, datetime.date, datetime.time, datetime.timedelta, uuid.UUID)


def make_type_error(name: str, expected: str, value: Any, hint: str = "") -> InputError:
    """Arrays and frames are shown by their type, because their repr has many lines."""
    shown = f"a {type(value).__name__}" if getattr(value, "shape", ()) else reprlib.Repr(maxstring=80).repr(value)
    return InputError(f"{name} must be {expected}, not {shown}.{hint}")


def validate_text(name: str, value: Any) -> str:
    if not isinstance(value, str) or not value or _INVALID_CHARACTER.search(value):
        raise make_type_error(name, "text", value)
    return str(value)


def validate_file_path(name: str, value: Any) -> Path:
    path = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(path, str) or not path or _INVALID_CHARACTER.search(path):
        raise make_type_error(name, "a file path", value)
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path.expanduser raises for an unknown user.


def validate_integer(name: str, value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise make_type_error(name, "an integer", value)
    return int(value)


def _unwrap_scalar(value: Any) -> Any:
    """The Python value of a NumPy or Arrow scalar. Any other value is unchanged."""
    if hasattr(value, "as_py"):
        return value.as_py()
    return value.item() if getattr(value, "shape", None) == () else value


def _is_real(value: Any, minimum: float, maximum: float = sys.float_info.max) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool) and value <= maximum and not value < minimum


def validate_flag(name: str, value: Any) -> bool:
    if not isinstance(_unwrap_scalar(value), int) or value not in (True, False):
        raise make_type_error(name, "True or False", value)
    return bool(value)


def validate_number(name: str, value: Any) -> float:
    if not _is_real(value, 0):
        raise make_type_error(name, "a non-negative number", value)
    return float(value)


def validate_fraction(name: str, value: Any) -> float:
    ratio = validate_number(name, value)
    if ratio <= 1 and (ratio > 0 or name == "min_confidence"):
        return ratio
    hint = f" For {ratio:g}% pass {ratio / 100:g}." if 1 < ratio <= 100 else ""
    if name == "min_support":
        hint += f" For a number of baskets pass min_count={max(1, round(ratio))}."
    raise InputError(f"{name} must be a fraction in (0, 1], not {ratio:g}.{hint}")


def validate_positive_integer(name: str, value: Any) -> int:
    if not _is_real(value, 1, 2**62 - 1) or not float(value).is_integer():
        hint = " For a fraction pass min_support." if name == "min_count" and _is_real(value, 0, 1) and value else ""
        raise make_type_error(name, "a positive integer", value, hint)
    return int(value)


def validate_items(name: str, value: Any) -> tuple[Any, ...]:
    value = _unwrap_scalar(value)
    values = value if isinstance(value, Iterable) and not isinstance(value, str | bytes) else [value]
    items = tuple(map(_unwrap_scalar, values))
    if any(item is None for item in items):
        raise InputError(f"{name} cannot contain None: a missing value is not an item.")
    for item in items:
        if not isinstance(item, _ITEM_TYPES) or (isinstance(item, str) and _INVALID_CHARACTER.search(item)):
            raise make_type_error(f"Each value of {name}", "text, a number or a date", item)
    return items


def validate_column_name(name: str, value: Any) -> str:
    """A column's name, or its position from 1 as text."""
    return (
        str(validate_positive_integer(name, value))
        if isinstance(value, numbers.Integral)
        else validate_text(name, value)
    )


def validate_column_names(name: str, value: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(validate_column_name(name, part) for part in validate_items(name, value)))


def validate_measure_names(name: str, value: Any) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(validate_text(name, part) for part in validate_items(name, value)))
    for measure in names:
        resolve_measure_name(measure)
    return names


def validate_bins(name: str, value: Any) -> dict[str, int | list[float]]:
    if not isinstance(value, Mapping):
        raise InputError(f"{name} must map columns to a number of bins or to edges, such as {{'age': 4}}.")
    return {
        validate_column_name(name, column): _validate_column_bins(f"{name} for {column!r}", bins)
        for column, bins in value.items()
    }


def _validate_column_bins(name: str, value: Any) -> int | list[float]:
    if isinstance(value, numbers.Real):
        return 0 if value == 0 else validate_positive_integer(name, value)
    edges = list(validate_items(name, value))
    are_numbers = all(_is_real(edge, -sys.float_info.max) for edge in edges)
    if not edges or not are_numbers or edges != sorted(set(edges)):
        raise InputError(f"{name} must be a number of bins, or finite edges in ascending order, not {value!r}.")
    return edges


def validate_labels(name: str, value: Any) -> Any:
    return None if value is False else validate_source(name, value)


def validate_categories(name: str, value: Any) -> Any:
    if isinstance(value, bool):
        raise make_type_error(name, "a column name, or a source of (item, category) rows", value)
    return validate_source(name, value)


def parse_byte_size(name: str, value: Any) -> int:
    match = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*([kmgt])(i?)b?\s*", str(value), re.IGNORECASE)
    if not match or not float(match[1]):
        raise make_type_error(name, "a size such as '500MB' or '2GB'", value)
    return int(float(match[1]) * (1024 if match[3] else 1000) ** ("kmgt".index(match[2].lower()) + 1))


def validate_source(name: str, value: Any) -> Any:
    """The readers check all other types. A NumPy scalar passes as iterable there, and is not."""
    if type(value).__module__ == "numpy" and getattr(value, "shape", None) == ():
        raise make_type_error(name, "a table, a file, a frame or a list", value)
    return value


def validate_connection(name: str, value: Any) -> Any:
    """`backends.connect` checks all other types. Arrays, frames and `pandas.NA` cannot be compared with text there."""
    if isinstance(value, os.PathLike):
        validate_file_path(name, value)
    elif isinstance(value, str):
        validate_text(name, value)
    elif hasattr(type(value), "__array_priority__") or hasattr(type(value), "__array__"):
        raise make_type_error(name, "a connection, a database file or a URL", value)
    return value


@dataclass(frozen=True)
class Choice:
    choices: tuple[str, ...]

    def __call__(self, name: str, value: Any) -> str:
        if validate_text(name, value) not in self.choices:
            raise InputError(f"{name} cannot be {value!r}. {suggest_choice(value, self.choices)}")
        return str(value)


#: The CLI metavar of each validator.
METAVARS: dict[Check, str] = {
    validate_flag: "FLAG",
    validate_number: "NUMBER",
    validate_fraction: "FRACTION",
    validate_positive_integer: "N",
    validate_items: "ITEM",
    validate_column_name: "NAME",
    validate_column_names: "COLUMN",
    validate_measure_names: "MEASURE",
    parse_byte_size: "SIZE",
    validate_source: "SOURCE",
    validate_bins: "COLUMN=BINS",
    validate_labels: "COLUMN|SOURCE",
    validate_categories: "COLUMN|SOURCE",
}
