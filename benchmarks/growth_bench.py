"""Time against the number of baskets, and against the number of threads."""

import sqlmine
from benchmarks.harness import RESULTS_DIRECTORY, format_seconds, measure_min_time, run_in_subprocess


def time_generator(baskets):
    return measure_min_time(
        lambda: sqlmine.generate(f"T10.I4.D{baskets}", output=RESULTS_DIRECTORY / "timed.parquet"), max_runs=1
    )[0]


def time_with_threads(workload, threads):
    with workload.connect(threads=threads) as con:
        return measure_min_time(lambda: workload.run_mining(con), max_runs=2, time_budget=4)[0]


def run_section(context):
    rows = []
    for size, baskets in (("100K", 10**5), ("1M", 10**6), ("10M", 10**7)):
        seconds = time_with_threads(context.generate_workload(f"T10.I4.D{size}"), 2)
        microseconds_per_basket = seconds / context.scale_size(baskets) * 1e6
        rows.append(
            {
                "data": f"T10.I4.D{size}",
                "time": format_seconds(seconds),
                "for each basket": f"{microseconds_per_basket:.2f} µs",
            }
        )
    yield "growth", rows
    rows = []
    for workload in context.get_large_workloads():
        one_thread_seconds, two_thread_seconds = time_with_threads(workload, 1), time_with_threads(workload, 2)
        rows.append(
            {
                "data": workload.name,
                "one thread": format_seconds(one_thread_seconds),
                "two": format_seconds(two_thread_seconds),
                "ratio": f"{one_thread_seconds / two_thread_seconds:.2f}",
            }
        )
    yield "threads", rows
    seconds, peak_mb = run_in_subprocess(time_generator, context.scale_size(10**7), timeout=600)
    yield (
        "generator",
        [{"data": "T10.I4.D10M, to Parquet", "time": format_seconds(seconds), "peak": f"{peak_mb:,.0f} MB"}],
    )
