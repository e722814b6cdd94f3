"""The hybrid's automatic switch pass against each fixed one."""

from benchmarks.harness import format_seconds, measure_mining

FIXED_SWITCH_OPTIONS = {
    "packed from pass 2": {"switch_pass": 2},
    "from pass 3": {"switch_pass": 3},
    "from pass 4": {"switch_pass": 4},
    "never": {"switch_pass": 99},
}


def run_section(context):
    rows = []
    for workload in [
        *context.get_small_workloads(),
        *context.get_large_workloads(),
        context.get_large_dense_workload(),
    ]:
        with workload.connect() as con:
            hybrid_seconds, passes = measure_mining(workload, con, 600, max_runs=2)
            timeout = round(1.5 * hybrid_seconds + 1)
            # Short runs have the highest variance, so they are repeated.
            repetitions = [
                {
                    name: measure_mining(workload, con, timeout, **options)[0]
                    for name, options in (FIXED_SWITCH_OPTIONS | {"automatic": {}}).items()
                }
                for _ in range(3 if hybrid_seconds < 1 else 1)
            ]
        fixed_seconds = {name: min(repetition[name] for repetition in repetitions) for name in FIXED_SWITCH_OPTIONS}
        hybrid_seconds = min(hybrid_seconds, *(repetition["automatic"] for repetition in repetitions))
        switch = next((f"pass {record['k']}" for record in passes if record["method"] == "packed_tid"), "never")
        row = {"data": workload.name, "switches at": switch, "hybrid": format_seconds(hybrid_seconds)}
        row |= {name: format_seconds(seconds, timeout) for name, seconds in fixed_seconds.items()}
        rows.append(row | {"hybrid / best": f"{hybrid_seconds / min(fixed_seconds.values()):.2f}"})
    yield "hybrid", rows
