"""The time of each input and output format, on small and large data."""

import os
import subprocess
import sys
import tempfile
from functools import partial

import duckdb

import sqlmine
from benchmarks.harness import RESULTS_DIRECTORY, ROOT, format_seconds, measure_min_time

LOAD_SCRIPT = """import time, sqlmine
start = time.perf_counter()
import sqlmine.compiled.functions
print(time.perf_counter() - start)"""


def run_command(*arguments):
    subprocess.run([sys.executable, "-m", "sqlmine", *map(str, arguments)], check=True, capture_output=True)


def measure_inputs(workload):
    con = workload.connect()
    lines, stem = con.table("t"), RESULTS_DIRECTORY / "input"
    lists = con.sql("SELECT list(item) AS items FROM t GROUP BY tid")
    lines.write_csv(f"{stem}.csv")
    con.execute(f"COPY t TO '{stem}.jsonl'")
    lists.select("array_to_string(items, ' ')").write_csv(f"{stem}.dat", header=False)
    run_mining = partial(sqlmine.frequent_itemsets, min_support=workload.min_support)
    sources = {
        "Parquet": lambda: workload.path,
        **{suffix: partial("{}{}".format, stem, suffix) for suffix in (".csv", ".jsonl", ".dat")},
        "Arrow": lines.to_arrow_table,
        "pandas": lines.df,
        "list of baskets": lambda: lists.to_arrow_table()["items"].to_pylist(),
    }
    times = {"table": measure_min_time(partial(run_mining, "t", con), time_budget=1)[0]}
    times |= {
        name: measure_min_time(partial(run_mining, create_source()), time_budget=1)[0]
        for name, create_source in sources.items()
    }
    cli = partial(run_command, "itemsets", workload.path, "--min-support", workload.min_support)
    return times | {"the command, Parquet to CSV": measure_min_time(cli, time_budget=1)[0]}


def measure_outputs(rules):
    actions = {
        ".to_arrow": rules.to_arrow,
        ".to_pandas": rules.to_pandas,
        ".save": partial(rules.save, "saved", replace=True),
        **{
            f".write {file_format}": partial(rules.write, RESULTS_DIRECTORY / f"out.{file_format}")
            for file_format in ("parquet", "csv", "xlsx")
        },
        ".filter": lambda: rules.filter("lift > 2"),
        ".plot": lambda: rules.plot().to_dict(),
        ".report": partial(rules.report, RESULTS_DIRECTORY / "report.html"),
    }
    return {name: format_seconds(measure_min_time(action, max_runs=2)[0]) for name, action in actions.items()}


def run_section(context):
    small, large = context.generate_workload("T10.I4.D100K"), context.generate_workload("T10.I4.D1M")
    times = [measure_inputs(workload) for workload in (small, large)]
    yield (
        "inputs",
        [
            {
                "source": format_name,
                small.name: format_seconds(times[0][format_name]),
                large.name: format_seconds(times[1][format_name]),
            }
            for format_name in times[0]
        ],
    )

    (RESULTS_DIRECTORY / "out.duckdb").unlink(missing_ok=True)
    columns = {}
    with duckdb.connect(RESULTS_DIRECTORY / "out.duckdb") as con:
        for top in (1000, context.scale_size(200_000)):
            rules = sqlmine.association_rules(
                small.path, con, min_count=2 if context.quick else 25, min_confidence=0.01, top=top, by="lift"
            )
            columns[f"{len(rules):,} rules"] = measure_outputs(rules)
    yield (
        "outputs",
        [
            {"output": format_name} | {name: times[format_name] for name, times in columns.items()}
            for format_name in next(iter(columns.values()))
        ],
    )

    example = ["rules", ROOT / "datasets" / "shop.csv", "--tid", "order_id", "--item", "product", "--min-support", "2%"]
    seconds, _ = measure_min_time(partial(run_command, *example), max_runs=5)
    with tempfile.TemporaryDirectory() as cache_directory:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache_directory}
        compile_seconds, load_seconds = (
            float(subprocess.check_output([sys.executable, "-c", LOAD_SCRIPT], env=environment)) for _ in range(2)
        )
    times = {
        "`sqlmine rules` on the example shop, with start-up": seconds,
        "compiling the functions, once on a machine": compile_seconds,
        "loading them, once in a process": load_seconds,
    }
    yield "start-up", [{"step": step, "time": format_seconds(seconds)} for step, seconds in times.items()]
