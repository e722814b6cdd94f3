"""sqlmine against the compiled miners, from a DuckDB table to a DuckDB table."""

import gc
import math

from benchmarks import peers
from benchmarks.harness import format_seconds, measure_min_time, run_in_subprocess

TIMEOUT = 25


def time_miner(name, workload):
    """Return the time of the miner `name`, and a digest of its result."""
    con = workload.connect()
    ((basket_count,),) = con.sql("SELECT count(DISTINCT tid) FROM t").fetchall()
    min_count = math.ceil(basket_count * workload.min_support)
    library, _, method = name.partition(" ")

    def run_mining():
        if library == "sqlmine":
            rule_options = {"max_consequent": 1} if workload.min_confidence else {}
            return workload.run_mining(con, min_support=(min_count - 0.5) / basket_count, **rule_options)
        if library == "rusket":
            result_table = peers.mine_with_rusket(method, con.sql("FROM t").to_arrow_table(), min_count)
        else:
            baskets = con.sql("SELECT list(item) AS items FROM t GROUP BY tid").to_arrow_table()["items"].to_pylist()
            if library == "PyFIM":
                result_table = peers.mine_with_pyfim(method, baskets, min_count, workload.min_confidence)
            else:
                result_table = peers.mine_with_mlxtend(method, baskets, min_count)
        con.register("found", result_table)
        con.execute("CREATE OR REPLACE TEMP TABLE result AS FROM found")
        return "result"

    for module in {
        "PyFIM": ["fim"],
        "rusket": ["rusket", "scipy.sparse"],
        "mlxtend": ["mlxtend.frequent_patterns"],
    }.get(library, []):
        __import__(module)
    if library == "sqlmine":
        __import__("sqlmine.compiled.functions")
    gc.disable()  # It would slow the miners that build many Python objects.
    seconds, result = measure_min_time(run_mining)
    items = "antecedent" if workload.min_confidence else "itemset"
    # PyFIM leaves out an item that is in every basket.
    digest = con.sql(
        f"SELECT count(*), sum(count), sum(hash(list_sort({items})::TEXT))"
        f" FROM {getattr(result, 'name', result)} WHERE count < {basket_count}"
    ).fetchall()[0]
    return seconds, digest


def compare_miners(workload, competitors, timeout=TIMEOUT):
    (sqlmine_seconds, digest), sqlmine_peak_mb = run_in_subprocess(time_miner, "sqlmine", workload, timeout=600)
    finished = {}
    for name in competitors:
        # A competitor that exceeds the best time so far, plus 5 s to load, cannot be the fastest.
        competitor_timeout = min([timeout, *(outcome[0][0] + 5 for outcome in finished.values())])
        if outcome := run_in_subprocess(time_miner, name, workload, timeout=competitor_timeout):
            finished[name] = outcome
    kind = "rules" if workload.min_confidence else "itemsets"
    row = {"data": workload.name, "support": f"{100 * workload.min_support:g}%", "result": f"{digest[0]:,} {kind}"}
    row["sqlmine"] = f"{format_seconds(sqlmine_seconds)}, {sqlmine_peak_mb:,.0f} MB"
    if not finished:
        return row | {"fastest other": f"none within {timeout} s", "ratio": "not measured"}
    name = min(finished, key=lambda name: finished[name][0][0])
    (competitor_seconds, competitor_digest), competitor_peak_mb = finished[name]
    if competitor_digest != digest:
        raise AssertionError(f"{name} and sqlmine disagree on {workload.name}: {competitor_digest} and {digest}")
    return row | {
        "fastest other": f"{name}: {format_seconds(competitor_seconds)}, {competitor_peak_mb:,.0f} MB",
        "ratio": f"{competitor_seconds / sqlmine_seconds:.2f}",
    }


def run_section(context):
    yield (
        "race",
        [
            compare_miners(workload, ["rusket fpgrowth"])
            for workload in [*context.get_large_workloads(), *context.load_real_workloads().values()]
        ],
    )
