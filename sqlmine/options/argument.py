"""The declaration of one argument: its help group, validation, help text and default."""

from dataclasses import dataclass, field
from typing import Any, Literal

from sqlmine.options.checks import METAVARS, Check

type Target = Literal["itemsets", "rules"]
#: The section titles of the CLI's help and of the reference.
SOURCE, THRESHOLDS, SELECTION, RUNNING, ALGORITHM = "Source", "Thresholds", "Selection", "Running", "Algorithm"


@dataclass(frozen=True)
class Argument:
    group: str
    check: Check
    help: str
    default: Any = None
    only: Target | None = None
    metavar: str = "TEXT"


def declare_option(group: str, check: Check, help: str, default: Any = None, **argument_fields: Any) -> Any:
    """Declare a field of `Options`. `argument_fields` are additional fields of `Argument`."""
    argument = Argument(group, check, help, default, **{"metavar": METAVARS.get(check, "TEXT"), **argument_fields})
    return field(default=default, metadata={"argument": argument})
