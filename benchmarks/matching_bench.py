"""The cost of recounting given itemsets: `customer`, `value`, `recount` and `compare`."""

from functools import partial

import sqlmine
from benchmarks.harness import format_seconds, measure_min_time

ADD_COLUMNS_SQL = """CREATE OR REPLACE TABLE t AS SELECT *,
  hash(tid) % 20000 AS customer, hash(tid) // 20000 % 4 AS store,
  (hash(item) % 500 + 50) / 100 AS price, 1 + hash(tid, item) % 4 AS quantity FROM t"""
SELF_JOIN = """WITH l AS (SELECT InvoiceNo, Description, sum(Quantity * UnitPrice) AS value FROM t GROUP BY ALL)
SELECT sum(a.value + b.value) AS value, a.Description, b.Description
FROM l AS a JOIN l AS b ON a.InvoiceNo = b.InvoiceNo AND a.Description < b.Description
GROUP BY ALL HAVING count(*) >= 5 ORDER BY 1 DESC LIMIT 10"""


def measure_time(action):
    seconds, result = measure_min_time(action, max_runs=2, time_budget=2)
    result.close()
    return format_seconds(seconds)


def measure_recounts(workload, con):
    con.execute(ADD_COLUMNS_SQL)
    run_mining = partial(sqlmine.association_rules, "t", con, min_support=workload.min_support, max_consequent=1)
    baseline_seconds, rules = measure_min_time(run_mining, max_runs=2, time_budget=2)
    recount_seconds, _ = measure_min_time(rules.recount, max_runs=2, time_budget=2)
    grouped_seconds, per_store = measure_min_time(
        partial(run_mining, per="store", min_count=20), max_runs=2, time_budget=2
    )
    return {
        "data": workload.name,
        "rules": f"{len(rules):,}",
        "mining": format_seconds(baseline_seconds),
        "with `customer`": measure_time(partial(run_mining, customer="customer")),
        "with `value`": measure_time(partial(run_mining, value="quantity * price")),
        "`recount`": format_seconds(recount_seconds),
        "mining `per` 4 groups": format_seconds(grouped_seconds),
        "`compare`": measure_time(partial(per_store.compare, max_p=0.01)),
    }


def measure_top_pairs(file, con, quick):
    con.execute(f"CREATE OR REPLACE TABLE t AS FROM '{file}' {'LIMIT 5000' if quick else ''}")
    options = {"value": "Quantity * UnitPrice", "top": 10, "by": "value", "min_count": 5, "max_length": 2}
    sqlmine_seconds, result = measure_min_time(
        partial(sqlmine.frequent_itemsets, "t", con, tid="InvoiceNo", item="Description", **options)
    )
    manual_seconds, expected = measure_min_time(lambda: con.execute(SELF_JOIN).fetchall())
    values = result.to_arrow()["value"].to_pylist()
    assert all(abs(value - row[0]) < 1e-6 for value, row in zip(values, expected, strict=True))
    return {
        "data": "online_retail, by Description",
        "sqlmine": format_seconds(sqlmine_seconds),
        "a self-join": format_seconds(manual_seconds),
        "ratio": f"{manual_seconds / sqlmine_seconds:.1f}",
    }


def run_section(context):
    online_retail = context.load_real_workloads().get("online_retail")
    large = [workload for workload in context.replicate_real_workloads() if workload.name.startswith("online_retail")]
    rows = []
    for workload in [*filter(None, [online_retail]), *large, context.generate_workload("T10.I4.D2M")]:
        with workload.connect() as con:
            rows.append(measure_recounts(workload, con))
    yield "checking", rows
    if online_retail:
        with online_retail.connect() as con:
            yield (
                "best-pairs-by-value",
                [measure_top_pairs(context.data_directory / "online_retail.parquet", con, context.quick)],
            )
