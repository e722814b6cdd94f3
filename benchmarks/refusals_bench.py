"""Calls with infeasibly large results. Each should end quickly, with little memory and disk."""

import tempfile
import threading
import time
from pathlib import Path

import sqlmine
from benchmarks.harness import format_seconds, run_in_subprocess

TIMEOUT = 40
RULES, ITEMSETS = "association_rules", "frequent_itemsets"


def run_call(call, source, options):
    """Return the outcome, the seconds, and the peak size of spill files in bytes."""
    done, spill_bytes = threading.Event(), [0]
    with tempfile.TemporaryDirectory() as tempfile.tempdir:

        def poll_spill_size():
            while not done.wait(0.2):
                try:
                    spill_bytes.append(sum(file.stat().st_size for file in Path(tempfile.tempdir).rglob("*")))
                except FileNotFoundError:
                    continue

        threading.Thread(target=poll_spill_size, daemon=True).start()
        start = time.perf_counter()
        try:
            outcome = f"{len(getattr(sqlmine, call)(source, **options)):,} rows"
        except sqlmine.LimitError:
            outcome = "refused"
        done.set()
        return outcome, time.perf_counter() - start, max(spill_bytes)


def measure_call(workload, call, **options):
    options_text = ", ".join(
        f"`{key}={'...' if isinstance(value, Path) else repr(value)}`" for key, value in options.items()
    )
    row = {"input": workload.name, "call": f"{call.split('_')[1]} {options_text}".strip()}
    if not (measurement := run_in_subprocess(run_call, call, workload.path, options, timeout=TIMEOUT)):
        return row | {"outcome": "stopped", "time": f"over {TIMEOUT} s", "peak": "", "spill": ""}
    (outcome, seconds, spill_bytes), peak_mb = measurement
    return row | {
        "outcome": outcome,
        "time": format_seconds(seconds),
        "peak": f"{peak_mb:,.0f} MB",
        "spill": f"{spill_bytes / 1e6:,.0f} MB",
    }


def generate_uniform_workload(context, baskets, size, items):
    lines = f"SELECT tid, item FROM range({context.scale_size(baskets)}) AS b(tid), range({items}) AS i(item)"
    select = f"{lines} QUALIFY row_number() OVER (PARTITION BY tid ORDER BY hash(tid || ':' || item)) <= {size}"
    return context.derive_workload(f"{baskets:,} baskets of {size} random items out of {items}", select, 0)


def list_known_calls(context):
    uniform, real_workloads = generate_uniform_workload(context, 100_000, 30, 200), context.load_real_workloads()
    short = f"SELECT n // 8 AS tid, (hash(n) % 20000)::INT AS item FROM range({context.scale_size(800_000)}) AS r(n)"
    long = "SELECT -1 - b, i FROM range(60) AS b(b), range(20000) AS i(i) WHERE hash(b || ':' || i) % 10 < 6"
    mixed = context.derive_workload("100,000 baskets of 8, and 60 of 12,000", f"{short} UNION ALL {long}", 0)
    yield uniform, RULES, {}
    yield mixed, ITEMSETS, {"min_support": 0.0003}
    taxonomy = context.data_directory and context.data_directory / "groceries_taxonomy.csv"
    for name, call, options in [
        ("online_retail", RULES, {"min_support": 0.001}),
        ("groceries", ITEMSETS, {"min_count": 1, "taxonomy": taxonomy}),
        ("chess", RULES, {"min_lift": 1.5}),
        ("retail", RULES, {"min_lift": 10_000}),
        ("chess", ITEMSETS, {"min_support": 0.22}),
    ]:
        if name in real_workloads:
            yield real_workloads[name], call, options


def run_section(context):
    if not context.quick:
        calls = list_known_calls(context)
        yield "refusals", [measure_call(workload, call, **options) for workload, call, options in calls]
