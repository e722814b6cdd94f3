"""Companions, the recommender and sequential rules, beside SQL written by hand and the library `implicit`."""

import json
import os
import subprocess
from functools import partial

import sqlmine
from benchmarks.harness import ROOT, format_seconds, measure_min_time

TOP = 10
MANUAL_COMPANIONS_SQL = f"""
    CREATE OR REPLACE TEMP TABLE by_hand AS
    WITH lines AS (SELECT DISTINCT tid, item FROM t),
    items AS (SELECT item, count(*) AS n FROM lines GROUP BY item),
    pairs AS (
      SELECT a.item, b.item AS companion, count(*) AS count
      FROM lines AS a JOIN lines AS b ON a.tid = b.tid AND a.item <> b.item
      GROUP BY ALL HAVING count(*) >= 2)
    SELECT p.*,
      row_number() OVER (PARTITION BY p.item ORDER BY count / sqrt(a.n * c.n) DESC, count DESC, companion) AS rank
    FROM pairs AS p JOIN items AS a ON a.item = p.item JOIN items AS c ON c.item = p.companion
    QUALIFY rank <= {TOP}"""
# Each customer has one visit at each integer time, so a window of 1 is the next visit.
PRECOMPUTE_BASKETS_SQL = """
    CREATE OR REPLACE TABLE ready AS
    WITH whole AS (
      SELECT DISTINCT tid, customer, time FROM visits WHERE time + $span <= (SELECT max(time) FROM visits)),
    later AS (
      SELECT w.tid, v.item FROM (SELECT *, unnest(range(time + 1, time + $span + 1)) AS later FROM whole) AS w
      JOIN visits AS v ON v.customer = w.customer AND v.time = w.later
      EXCEPT SELECT tid, item FROM visits)
    SELECT tid, 2 * item AS item FROM visits SEMI JOIN whole USING (tid)
    UNION ALL SELECT tid, 2 * item + 1 FROM later ORDER BY tid"""


def run_implicit(command, workload):
    """`IMPLICIT_PYTHON` names a Python 3.14 that has implicit, duckdb and pyarrow."""
    script = [os.environ["IMPLICIT_PYTHON"], ROOT / "benchmarks" / "implicit_peer.py", command, workload.path]
    return json.loads(subprocess.run(script, check=True, stdout=subprocess.PIPE).stdout)


def split_workloads(context):
    """Yield workloads with `is_later`: the last fifth of the baskets, or the last month if there are dates."""
    last_fifth = "SELECT *, tid > 0.8 * max(tid) OVER () AS is_later FROM '{}'"
    real_workloads = {} if context.quick else context.load_real_workloads()
    workloads = [real_workloads[name] for name in ("groceries", "retail") if name in real_workloads] or [
        context.generate_workload("T10.I4.D100K")
    ]
    for workload in workloads:
        yield context.derive_workload(f"{workload.name} split", last_fifth.format(workload.path), 0), workload.name
    if "online_retail" in real_workloads:
        sales_query = f"""SELECT InvoiceNo AS tid, StockCode AS item, InvoiceDate >= '2011-11-10' AS is_later
            FROM '{context.data_directory / "online_retail.parquet"}' WHERE Quantity > 0 AND UnitPrice > 0"""
        yield context.derive_workload("online_retail split", sales_query, 0), "online_retail"


def measure_quality(workload, name):
    with workload.connect() as con:
        model = sqlmine.recommender("t", con, where="NOT is_later")
        (metrics,) = model.evaluate("t", where="is_later", top=TOP).to_arrow().to_pylist()
        rates = {"recommender": metrics["hit_rate"], "best-sellers": metrics["best_seller_hit_rate"]}
        rates |= {f"implicit {peer}": rate for peer, rate in run_implicit("hit-rates", workload).items()}
    return {"shop": name, "baskets": f"{metrics['baskets']:,}"} | {key: f"{rate:.1%}" for key, rate in rates.items()}


def generate_shop(context, baskets):
    """Generate 60,000 items with skewed frequencies, in baskets of 1 to about 100 items, some correlated."""
    length = "ceil(-9.5 * ln((hash(tid::TEXT) % 100000 + 1) / 100001))::INT"
    is_related = "(n % 2 = 1 AND hash(n || '/' || tid) % 2 = 0)::INT"
    random_item = f"floor(30 * 2001 ** (hash(tid || ':' || (n - {is_related})) % 1000000 / 1e6) - 30)::INT"
    item = f"{random_item} + {is_related} * (1 + hash(n || '+' || tid) % 5)::INT"
    lines = f"SELECT tid, unnest(range({length})) AS n FROM range({context.scale_size(baskets)}) AS r(tid)"
    return context.derive_workload(
        f"shop of {baskets}", f"SELECT DISTINCT tid, {item} AS item FROM ({lines}) ORDER BY tid", 0
    )


def build_timing_row(job, con, sqlmine_seconds, baseline_name=None, baseline_seconds=None):
    """Build a row of the timing table."""
    (rows,) = con.execute("SELECT count(*) FROM t").fetchone()
    row = {
        "job": job,
        "rows": f"{rows:,}",
        "sqlmine": format_seconds(sqlmine_seconds),
        "baseline": baseline_name or "",
    }
    return row | {
        "its time": format_seconds(baseline_seconds) if baseline_seconds else "",
        "ratio": f"{baseline_seconds / sqlmine_seconds:.2f}" if baseline_seconds else "",
    }


def measure_companions(workload):
    with workload.connect() as con:
        manual_seconds, _ = measure_min_time(lambda: con.execute(MANUAL_COMPANIONS_SQL) and None)
    implicit_seconds = run_implicit("time", workload)
    with workload.connect(memory_limit="2GB") as con:
        sqlmine_seconds, _ = measure_min_time(lambda: sqlmine.companions("t", con))
        yield build_timing_row("companions, in 2 GB", con, sqlmine_seconds, "a self-join, in 8 GB", manual_seconds)
        yield build_timing_row(
            "companions, in 2 GB",
            con,
            sqlmine_seconds,
            "implicit's cosine",
            implicit_seconds,
        )


def measure_recommender(context, con):
    fit_seconds, model = measure_min_time(lambda: sqlmine.recommender("t", con))
    yield build_timing_row(f"learn a recommender of {len(model):,} rows", con, fit_seconds)
    scoring_seconds, _ = measure_min_time(lambda: model.recommend("t", where=f"tid < {context.scale_size(100_000)}"))
    yield build_timing_row(f"recommend for {context.scale_size(100_000):,} of the baskets", con, scoring_seconds)


def measure_sequences(context, con):
    thresholds = {"min_support": 0.3 if context.quick else 0.001, "min_confidence": 0.03, "max_length": 3}
    for visits, within in [(15, None), (15, 4)]:
        con.execute(
            f"CREATE OR REPLACE TABLE visits AS SELECT *, tid // {visits} AS customer, tid % {visits} AS time FROM t"
        )
        con.execute(PRECOMPUTE_BASKETS_SQL, {"span": within or 1})
        run_mining = partial(sqlmine.sequential_rules, "visits", con, customer="customer", time="time", within=within)
        sqlmine_seconds, rules = measure_min_time(partial(run_mining, **thresholds), time_budget=2)
        baseline_seconds, _ = measure_min_time(
            partial(sqlmine.association_rules, "ready", con, **thresholds), time_budget=2
        )
        job = f"{len(rules):,} sequential rules, window {within or 1}"
        yield build_timing_row(job, con, sqlmine_seconds, "rules on prepared baskets", baseline_seconds)


def run_section(context):
    yield "recommend-quality", [measure_quality(workload, name) for workload, name in split_workloads(context)]
    small = generate_shop(context, 150_000)
    rows = [*measure_companions(small), *measure_companions(generate_shop(context, 1_500_000))]
    with small.connect() as con:
        rows += [*measure_recommender(context, con), *measure_sequences(context, con)]
    yield "recommend-speed", rows
