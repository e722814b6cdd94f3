"""The errors that sqlmine raises, and helpers for their messages."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType


class SqlmineError(Exception):
    """The base class of every error that sqlmine raises."""


class InputError(SqlmineError):
    """An argument or the source is invalid."""


class LimitError(SqlmineError):
    """The result or an intermediate table would exceed `max_rows`."""


class EngineError(SqlmineError):
    """The database reported an error."""


def suggest_choice(value: str, choices: Iterable[str]) -> str:
    """Return a hint that suggests the closest match to `value` in `choices`, or lists the choices."""
    by_casefold = {choice.casefold(): choice for choice in choices}
    matches = difflib.get_close_matches(value.casefold(), by_casefold, n=1)
    if matches:
        return f"Did you mean {by_casefold[matches[0]]!r}?"
    listing = ", ".join(repr(choice) for choice in list(by_casefold.values())[:12])
    return f"Choose from {listing}{', ...' if len(by_casefold) > 12 else '.'}" if listing else "There are none."


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or raise InputError with the command that installs `extra`."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(f"This needs {module}. Install it with: pip install 'sqlmine[{extra}]'") from error
