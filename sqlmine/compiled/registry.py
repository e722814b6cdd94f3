"""Registers the compiled functions on a run's connection, and estimates the cost of loading them."""

import sys
import weakref
from functools import partial, wraps
from typing import Any

from sqlmine.compiled.tasks import TaskPool
from sqlmine.templates.fragments import Sql
from sqlmine.workspace import Workspace
lazy from sqlmine.compiled import functions

_CHUNK = "STRUCT(baskets BLOB, duplicates UINTEGER[], lengths UINTEGER[], basket_counts UINTEGER[])"
_PAIR_SETTINGS = (
    "STRUCT(item_count BIGINT, min_count BIGINT, min_extensions BIGINT, first_part BIGINT, part_count BIGINT,"
    " max_bytes BIGINT)"
)
_PAIRS = (
    "STRUCT(i1 UINTEGER, items UINTEGER[], counts BIGINT[], weighted_counts BIGINT[], bitmaps BLOB, next_part BIGINT)"
)
#: The parameter types and the return type of each function.
_SIGNATURES = {
    "encode_baskets": (["UINTEGER[]", "BIGINT"], _CHUNK),
    "recode_baskets": (["BLOB[]", "BIGINT[]"], f"{_CHUNK}[]"),
    "count_pairs": (["BLOB[]", _PAIR_SETTINGS, "BIGINT[]", "BIGINT[]"], f"{_PAIRS}[]"),
    "count_itemsets": (
        ["BLOB", "BIGINT[]", "UINTEGER[]", "BIGINT"],
        "STRUCT(id BIGINT, item UINTEGER, count BIGINT)[]",
    ),
}
# Nanoseconds to import Numba and load the cached kernels, and to register the functions.
_IMPORT_COST, _REGISTRATION_COST = 700e6, 10e6
# A process that mines a second time is expected to amortize the import over this many runs.
_EXPECTED_RUN_COUNT = 15
_first_run: list[weakref.ref[Workspace]] = []


def estimate_load_cost(workspace: Workspace) -> float:
    """Nanoseconds before the first call of a compiled function."""
    if "sqlmine.compiled.kernels" in sys.modules:
        return _REGISTRATION_COST
    if not _first_run:
        _first_run.append(weakref.ref(workspace))
    return _REGISTRATION_COST + _IMPORT_COST / (1 if _first_run[0]() is workspace else _EXPECTED_RUN_COUNT)


def should_compile(workspace: Workspace, saving: float) -> bool:
    """Whether to call the compiled functions for a step in which they save this many nanoseconds."""
    return saving > estimate_load_cost(workspace) if workspace.compiled is None else workspace.compiled


def register_function(workspace: Workspace, name: str) -> Sql:
    """The SQL name of a function of `functions.py`. The workspace removes it as it does a temp table."""
    if registered := workspace.find_function(name):
        return registered
    if "sqlmine.compiled.kernels" not in sys.modules:
        workspace.progress.set_status("loading compiled functions; the first use compiles them")
    function = partial(
        getattr(functions, name), TaskPool(workspace.engine.thread_count, lambda: workspace.engine.is_interrupted)
    )

    @wraps(function)  # DuckDB checks the number of parameters.
    def call_function(*columns: Any) -> Any:
        return function(*(x.chunk(0) if x.num_chunks == 1 else x.combine_chunks() for x in columns))

    return workspace.register_function(name, call_function, *_SIGNATURES[name])
