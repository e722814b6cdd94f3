"""Data larger than memory, skewed data, and the time to raise LimitError on a combinatorial explosion."""

import time

import sqlmine
from benchmarks.harness import format_seconds, run_in_subprocess


def run_call(mining_function, source, options):
    start = time.perf_counter()
    try:
        result = mining_function(source, **options)
        outcome = f"{len(result):,} itemsets of {result.passes['frequent'][0].as_py():,} items"
    except sqlmine.LimitError:
        outcome = "refused"
    return time.perf_counter() - start, outcome


def measure_call(name, source, mining_function=sqlmine.frequent_itemsets, **options):
    (seconds, outcome), peak_mb = run_in_subprocess(run_call, mining_function, source, options, timeout=900)
    options_text = ", ".join(f"`{key}={value!r}`" for key, value in options.items())
    return {
        "input": name,
        "options": options_text,
        "outcome": outcome,
        "time": format_seconds(seconds),
        "peak": f"{peak_mb:,.0f} MB",
    }


def measure_memory_limits(context):
    base = context.generate_workload("T10.I4.D2M")
    # Copies have the same supports as the original, which checks the answer.
    copies = " UNION ALL ".join(f"SELECT tid + {n * 2_000_000} AS tid, item FROM '{base.path}'" for n in range(10))
    copied = context.derive_workload("T10.I4.D2M x 10", copies, 0)
    wide = context.generate_workload("T10.I4.D2M", 0.00001, items=300_000, patterns=80_000)
    dense = context.get_large_dense_workload()
    cases = [
        (base.name, base, {}),
        ("ten copies, 200 million rows", copied, {"min_support": base.min_support, "memory_limit": "2GB"}),
        (wide.name, wide, {"max_length": 3, "memory_limit": "2GB"}),
        (dense.name, dense, {}),
        (dense.name, dense, {"memory_limit": "500MB", "switch_pass": 2}),
    ]
    rows = [
        measure_call(name, workload.path, **{"min_support": workload.min_support} | options)
        for name, workload, options in cases
    ]
    if rows[0]["outcome"] != rows[1]["outcome"] or rows[3]["outcome"] != rows[4]["outcome"]:
        raise AssertionError(f"A memory limit changed the result: {rows}")
    return rows


def measure_skew(context):
    base = context.generate_workload("T10.I4.D1M", 0.0005, items=20_000)
    lines = f"FROM '{base.path}'"
    additions = {
        "and 5 baskets of 20,000 items": f"SELECT -1 - n % 5, n // 5 FROM range({context.scale_size(100_000)}) r(n)",
        "and 50 such baskets": f"SELECT -1 - n % 50, n // 50 FROM range({context.scale_size(10**6)}) r(n)",
        "and an item in every basket": f"SELECT DISTINCT tid, -1 {lines}",
        "and a million more distinct items": f"SELECT DISTINCT tid, -tid {lines}",
        "and ten million": f"SELECT tid, -row_number() OVER () {lines}",
    }
    rows = [measure_call(base.name, base.path, min_support=base.min_support)]
    for name, extra_rows in additions.items():
        path = context.derive_workload(f"skew {name}", f"{lines} UNION ALL {extra_rows}", 0).path
        rows.append(measure_call(name, path, min_support=0.9 if context.quick else base.min_support))
    return rows


def measure_explosions(context):
    rows = [measure_call(f"one basket of {n:,} items", [list(range(n))], min_count=1) for n in (40, 20_000)]
    rows.append(
        measure_call("rules of one basket of 20 items", [list(range(20))], sqlmine.association_rules, min_count=1)
    )
    if chess := context.load_real_workloads().get("chess"):
        rows += [measure_call("chess", chess.path, min_support=support) for support in (0.01, 0.1)]
    return rows


def run_section(context):
    yield "memory", measure_memory_limits(context)
    yield "explosions", measure_explosions(context)
    yield "skew", measure_skew(context)
