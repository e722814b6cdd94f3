"""Ten calls with different thresholds, on a table and through `Transactions`."""

import time

import numpy as np

import sqlmine
from benchmarks.harness import format_seconds

CALL_COUNT = 10


def measure_calls(con, supports, uses_transactions):
    start = time.perf_counter()
    source = sqlmine.Transactions("t", con) if uses_transactions else "t"
    row_counts = []
    for support in supports:
        with sqlmine.frequent_itemsets(source, con, min_support=support) as itemsets:
            row_counts.append(len(itemsets))
    if uses_transactions:
        source.close()
    return time.perf_counter() - start, row_counts


def run_section(context):
    rows = []
    for workload in [*context.replicate_real_workloads(), context.generate_shop_workload()]:
        highest = min(10 * workload.min_support, 0.95)
        supports = np.geomspace(highest, min(2 * workload.min_support, 0.9), CALL_COUNT).tolist()
        with workload.connect() as con:
            workload.run_mining(con, min_support=highest, compiled=True).close()  # Loads the compiled functions.
            plain, expected = measure_calls(con, supports, False)
            descending, row_counts = measure_calls(con, supports, True)
            ascending, _ = measure_calls(con, supports[::-1], True)
        assert row_counts == expected
        rows.append(
            {
                "data": workload.name,
                "on the table": format_seconds(plain),
                "`Transactions`, descending thresholds": f"{format_seconds(descending)} ({plain / descending:.1f}x)",
                "ascending": f"{format_seconds(ascending)} ({plain / ascending:.1f}x)",
            }
        )
    yield "transactions", rows
