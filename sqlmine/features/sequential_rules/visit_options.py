"""The arguments that define visits and their windows, for mining and for a recount."""

import datetime
import math
import numbers
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sqlmine.errors import InputError
from sqlmine.features.sequential_rules.visits import Span
from sqlmine.options import SELECTION, SOURCE, declare_option, validate_column_name, validate_flag
from sqlmine.options.checks import Choice

_UNITS = ("second", "minute", "hour", "day", "week")


def _validate_span(name: str, value: Any) -> str | float:
    """Normalize `value` to a serializable form: a number, or text such as "30 days"."""
    span = _parse_span(value.strip()) if isinstance(value, str) else value
    if isinstance(span, datetime.timedelta) and span > datetime.timedelta(0):
        return value if isinstance(value, str) else f"{span.total_seconds():f}".rstrip("0").rstrip(".") + " seconds"
    with suppress(OverflowError):
        if isinstance(span, numbers.Real) and not isinstance(span, bool) and 0 < float(span) < math.inf:
            return int(float(span)) if float(span).is_integer() else float(span)
    raise InputError(
        f"{name} must be a span above zero, not {value!r}: a timedelta, text such as '30 days' in"
        f" {', '.join(f'{unit}s' for unit in _UNITS)}, or a number where time is a number."
    )


def _parse_span(text: str) -> datetime.timedelta | float | None:
    match = re.fullmatch(rf"(\d{{1,15}}(?:\.\d+)?) *(?:({'|'.join(_UNITS)})s?)?", text.strip().lower())
    if not match or not match[2]:
        return match and float(match[1])
    unit = datetime.timedelta(**{f"{match[2]}s": 1})
    return unit * float(match[1]) if float(match[1]) < datetime.timedelta.max / unit else None


@dataclass(frozen=True, kw_only=True)
class VisitOptions:
    customer: str | None = declare_option(SOURCE, validate_column_name, "The column that identifies the customer.")
    time: str | None = declare_option(
        SOURCE, validate_column_name, "The date, timestamp or number of the visit: a column or a SQL expression."
    )
    within: str | float | None = declare_option(
        SELECTION,
        _validate_span,
        "Time window after each visit, such as '30 days'. Default: the next visit, with no time limit.",
        metavar="SPAN",
    )
    repeats: bool = declare_option(
        SELECTION, validate_flag, "Count repeat purchases of a visit's items as consequents.", False
    )
    adjust: str | None = declare_option(
        SELECTION,
        Choice(("visit_order",)),
        "Compare with a random order of each customer's visits. Adds the columns expected_count and adjusted_lift."
        " Default with no threshold: visit_order.",
    )

    @property
    def window_span(self) -> Span:
        return _parse_span(self.within) if isinstance(self.within, str) else self.within
