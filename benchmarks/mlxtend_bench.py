"""sqlmine against mlxtend, with its one-hot encoding included."""

from benchmarks.race_bench import compare_miners

DATA_SETS = ("T10I4D100K", "online_retail", "chess")


def run_section(context):
    real_workloads = context.load_real_workloads()
    workloads = [real_workloads[name] for name in DATA_SETS if name in real_workloads] or [
        context.generate_workload("T10.I4.D100K")
    ]
    yield (
        "mlxtend",
        [compare_miners(workload, ["mlxtend apriori", "mlxtend fpgrowth"], timeout=30) for workload in workloads],
    )
