"""The arguments that a call inherits from a `Transactions` source."""

from collections.abc import Mapping
from typing import Any

from sqlmine.errors import InputError
from sqlmine.execution.result_table import ResultTable
from sqlmine.extensions.labels import StoredLabels
from sqlmine.options import Options
from sqlmine.sources.snapshot import FIXED_ARGUMENTS, SnapshotSource


def parse_call[T: Options](
    options_class: type[T],
    source: object,
    arguments: Mapping[str, Any],
    parent: ResultTable | None = None,
    defaults: Mapping[str, Any] | None = None,
) -> T:
    """Parse `arguments` over those of `source`, and those over `defaults`. An explicit None inherits nothing."""
    if not isinstance(source, SnapshotSource):
        return options_class.parse_arguments(arguments, defaults)
    accepted = options_class.get_accepted_arguments()
    inherited = {name: value for name, value in source._arguments.items() if name in accepted}
    for name in accepted.keys() & FIXED_ARGUMENTS:
        if (value := arguments.get(name)) is None:
            continue
        if accepted[name].check(name, value) != getattr(source._snapshot.options, name):
            raise InputError(f"{name} cannot change after Transactions have read their source. Pass it to them.")
    if parent:  # A follow-up run counts what its parent counted, and has its parent's labels.
        recorded = parent.description.parameters
        unused = {"labels", *(name for name in ("customer", "time", "value") if name not in recorded)}
    else:  # A call that takes both uses neither without the other.
        is_incomplete = "time" in accepted and not all(
            (inherited | dict(arguments)).get(x) for x in ("customer", "time")
        )
        unused = {"customer", "time"} if is_incomplete and not options_class.requires_visits else set()
    labels = inherited.get("labels")
    if isinstance(labels, StoredLabels) and labels.column and arguments.get("where"):
        inherited["labels"] = labels.column  # An item's most frequent name depends on the rows.
    inherited = {name: value for name, value in inherited.items() if name not in unused}
    return options_class.parse_arguments(inherited | dict(arguments), defaults)
