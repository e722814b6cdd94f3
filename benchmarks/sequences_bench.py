"""Sequential rules with `adjust="visit_order"`, on real and on shuffled visits. Needs `--data`."""

import statistics
import time
from functools import partial

import duckdb

import sqlmine
from benchmarks.harness import format_seconds

#: Each data set's columns, and a time window.
DATA_SETS = {
    "tafeng": ("customer, visit AS time, item", 3),
    "online_retail": ("CustomerID AS customer, InvoiceDate AS time, StockCode AS item", "30 days"),
}
SHUFFLE_SQL = """
    CREATE TABLE shuffled AS
    WITH visits AS (
      SELECT *, row_number() OVER (PARTITION BY customer ORDER BY time) AS time_rank,
        row_number() OVER (PARTITION BY customer ORDER BY md5(concat(customer, ' ', time))) AS random_rank
      FROM (SELECT DISTINCT customer, time FROM original))
    SELECT l.customer, target.time, l.item
    FROM original AS l JOIN visits AS v USING (customer, time)
    JOIN visits AS target ON target.customer = v.customer AND target.time_rank = v.random_rank"""


def iterate_measurements(path, columns, window):
    with duckdb.connect() as con:
        con.execute(f"CREATE TABLE original AS SELECT {columns} FROM read_parquet(?)", [str(path)])
        con.execute(SHUFFLE_SQL)
        mine_rules = partial(sqlmine.sequential_rules, con=con, customer="customer", time="time")
        for table, within in [("original", None), ("shuffled", None), ("shuffled", window)]:
            start_time = time.perf_counter()
            with mine_rules(table, within=within, max_p=0.05) as rules:
                significant_count, seconds = len(rules), time.perf_counter() - start_time
            arguments = {"min_count": 100 if within else 30, "min_confidence": 0, "max_length": 2}
            with mine_rules(table, within=within, adjust="visit_order", **arguments) as rules:
                median = statistics.median(rules.to_arrow()["adjusted_lift"].to_pylist())
            yield {
                "data": f"{path.stem}, {table}",
                "within": within or "",
                "significant rules": significant_count,
                "time": format_seconds(seconds),
                "median adjusted_lift": f"{median:.3f} at min_count={arguments['min_count']}",
            }


def run_section(context):
    paths = sorted(context.data_directory.glob("*.parquet")) if context.data_directory else []
    if rows := [
        row for path in paths if path.stem in DATA_SETS for row in iterate_measurements(path, *DATA_SETS[path.stem])
    ]:
        yield "sequences", rows
