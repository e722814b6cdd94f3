"""The race at thresholds so low that they give millions of itemsets."""

from benchmarks.race_bench import compare_miners


def run_section(context):
    if rows := [compare_miners(workload, ["rusket fpgrowth"]) for workload in context.get_deep_workloads()]:
        yield "deep", rows
