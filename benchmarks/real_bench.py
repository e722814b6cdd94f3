"""The race on large copies of real baskets."""

from benchmarks.race_bench import compare_miners


def run_section(context):
    competitors = ["rusket fpgrowth", "rusket negfin"]
    if rows := [compare_miners(workload, competitors) for workload in context.replicate_real_workloads()]:
        yield "real", rows
