"""Mining in PostgreSQL, against streaming its rows into DuckDB, and against fetching them for a compiled miner."""

import math

import adbc_driver_postgresql.dbapi as adbc
import psycopg
import pyarrow.compute as pc
import pyarrow.parquet

import sqlmine
from benchmarks import peers
from benchmarks.harness import format_seconds, measure_min_time, run_in_subprocess
from tests.servers import start_postgres_server


def time_sqlmine(url, min_support, compute):
    seconds, result = measure_min_time(
        lambda: sqlmine.frequent_itemsets("t", url, min_support=min_support, compute=compute), 2, time_budget=10
    )
    return seconds, len(result)


def get_engine_workloads(context):
    real_workloads = context.load_real_workloads()
    return [real_workloads[name] for name in ("T10I4D100K", "retail") if name in real_workloads] or [
        context.generate_workload("T10.I4.D100K")
    ]


def time_fetch_and_mine(url, min_support):
    def run_mining():
        with adbc.connect(url) as con, con.cursor() as cursor:
            cursor.execute("SELECT tid, item FROM t")
            rows = cursor.fetch_arrow_table()
        basket_count = pc.count_distinct(rows["tid"]).as_py()
        return peers.mine_with_rusket("fpgrowth", rows, math.ceil(basket_count * min_support))

    seconds, itemsets = measure_min_time(run_mining, 2, time_budget=10)
    return seconds, len(itemsets)


def run_section(context):
    rows = []
    with start_postgres_server() as url, psycopg.connect(url, autocommit=True) as con:
        for workload in (*get_engine_workloads(context), context.generate_workload("T10.I4.D2M")):
            sqlmine.backends.connect(con).upload_rows("staged", pyarrow.parquet.read_table(workload.path))
            con.execute("DROP TABLE IF EXISTS t; CREATE UNLOGGED TABLE t AS TABLE staged; DROP TABLE staged")
            con.execute("VACUUM (FREEZE, ANALYZE) t")
            methods = {
                "in PostgreSQL": (time_sqlmine, url, workload.min_support, "database"),
                '`compute="local"`': (time_sqlmine, url, workload.min_support, "local"),
                "ADBC fetch and rusket": (time_fetch_and_mine, url, workload.min_support),
            }
            runs = {name: run_in_subprocess(*call, timeout=1200) for name, call in methods.items()}
            if len({itemset_count for (_, itemset_count), _ in runs.values()}) > 1:
                raise AssertionError(f"The methods disagree on {workload.name}: {runs}")
            cells = {name: f"{format_seconds(time)}, {peak_mb:,.0f} MB" for name, ((time, _), peak_mb) in runs.items()}
            rows.append({"data": workload.name, **cells})
    yield "postgres", rows
