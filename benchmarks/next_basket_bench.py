"""Next-basket recall and time, beside TIFU-KNN."""

import math
import time
from itertools import product

import numpy as np

import sqlmine
from benchmarks import tifu_knn
from benchmarks.harness import format_seconds, run_in_subprocess

TOP = 10
SHOP_QUERIES = {
    "tafeng": "SELECT customer, visit AS time, item FROM '{}'",
    "online_retail": """SELECT CustomerID AS customer, InvoiceDate AS time, StockCode AS item FROM '{}'
        WHERE CustomerID IS NOT NULL AND Quantity > 0 AND UnitPrice > 0""",
}
# Holds out the last visit of each customer with three or more. Customers and items become 0-based indexes.
SPLIT_SQL = """
    CREATE TABLE visits AS
    SELECT dense_rank() OVER (ORDER BY customer) - 1 AS customer, time,
      dense_rank() OVER (ORDER BY item) - 1 AS item, time = max(time) OVER (PARTITION BY customer) AS is_last
    FROM t WHERE customer IN (SELECT customer FROM t GROUP BY customer HAVING count(DISTINCT time) >= 3);
    CREATE TABLE history AS SELECT customer, time, item FROM visits WHERE NOT is_last;
    CREATE TABLE held_out AS SELECT customer, time, item FROM visits WHERE is_last"""
AGES_SQL = """
    SELECT customer::INT AS customers, age::INT AS ages, item::INT AS items
    FROM {table} JOIN (
      SELECT *, row_number() OVER (PARTITION BY customer ORDER BY time DESC) - 1 AS age
      FROM (SELECT DISTINCT customer, time FROM {table})) USING (customer, time)"""
RECALL_SQL = """
    SELECT avg(recall) FROM (
      SELECT count(p.item) / count(*) AS recall
      FROM held_out AS h LEFT JOIN predicted AS p USING (customer, item) GROUP BY h.customer)"""
TIFU_GRID = [
    tifu_knn.Hyperparameters(group_decay=group_decay, own_weight=own_weight)
    for group_decay, own_weight in product([0.7, 0.9], [0.2, 0.7])
]


def run_tifu_knn(con, table, hyperparameters):
    columns = con.sql(AGES_SQL.format(table=table)).fetchnumpy()
    vectors = tifu_knn.build_customer_vectors(**columns, hyperparameters=hyperparameters)
    return tifu_knn.predict_next_baskets(vectors, TOP, hyperparameters)


def compute_recall(con, predicted):
    con.register("predicted", predicted)
    return con.sql(RECALL_SQL).fetchall()[0][0]


def measure_recall(workload):
    """sqlmine selects its settings from the history. TIFU-KNN also gets its best of a grid on the held-out visits."""
    with workload.connect() as con:
        con.execute(SPLIT_SQL)
        model = sqlmine.recommender("history", con, item="item", customer="customer", time="time")
        (metrics,) = model.evaluate_next_basket("held_out", top=TOP).to_arrow().to_pylist()
        tifu_recalls = {}
        for hyperparameters in TIFU_GRID:
            items = run_tifu_knn(con, "history", hyperparameters)
            predicted = {"customer": np.arange(len(items)).repeat(TOP), "item": items.ravel()}
            tifu_recalls[hyperparameters] = compute_recall(con, predicted)
        recalls = {
            "best-sellers": metrics["best_seller_recall"],
            "own most-bought": metrics["own_history_recall"],
            "TIFU-KNN, its authors' Ta-Feng settings": tifu_recalls[tifu_knn.Hyperparameters()],
            f"TIFU-KNN, best of {len(TIFU_GRID)}": max(tifu_recalls.values()),
            "sqlmine": compute_recall(con, model.recommend_next_basket(top=TOP).to_arrow()),
        }
    formatted_recalls = {name: f"{recall:.3f}" for name, recall in recalls.items()}
    return {
        "shop": workload.name.removesuffix(" visits"),
        "customers": f"{metrics['customers']:,}",
        **formatted_recalls,
    }


def generate_customer_workload(context, customer_count):
    """Generate about 150 rows a customer, over 20,000 items with skewed frequencies. Half repeat 30 favourites."""
    customer_count = context.scale_size(customer_count)
    seed = "CASE WHEN n % 2 = 0 THEN customer || '/' || hash(draw) % 30 ELSE draw END"
    select = f"""
        WITH visits AS (
          SELECT customer, unnest(range(3 + (hash(customer::TEXT) % 25)::INT)) AS time
          FROM range({customer_count}) AS r(customer)),
        draws AS (SELECT *, unnest(range(1 + (hash(customer || ':' || time) % 20)::INT)) AS n FROM visits)
        SELECT DISTINCT customer, time, floor(20 * 1001 ** (hash({seed}) % 1000000 / 1e6) - 20)::INT AS item
        FROM (SELECT *, concat_ws(':', customer, time, n) AS draw FROM draws) ORDER BY customer, time"""
    return context.derive_workload(f"shop of {customer_count} customers", select, 0)


def time_sqlmine(workload):
    with workload.connect(memory_limit="2GB") as con:
        start = time.perf_counter()
        sqlmine.recommender("t", con, item="item", customer="customer", time="time").recommend_next_basket(top=TOP)
        return time.perf_counter() - start


def time_tifu_knn(workload):
    with workload.connect() as con:
        start = time.perf_counter()
        run_tifu_knn(con, "t", tifu_knn.Hyperparameters())
        return time.perf_counter() - start


def measure_speed(context, customer_count=100_000, timeout=60):
    """Time training and a list for every customer, from a table in DuckDB. Each method has its own process."""
    workload = generate_customer_workload(context, customer_count)
    with workload.connect() as con:
        rows, customers = con.sql("SELECT count(*), count(DISTINCT customer) FROM t").fetchall()[0]
    for method, function in {"sqlmine, in 2 GB": time_sqlmine, "TIFU-KNN": time_tifu_knn}.items():
        start = time.perf_counter()
        seconds, peak_megabytes = run_in_subprocess(function, workload, timeout=timeout) or (math.inf, None)
        has_failed = peak_megabytes is None and time.perf_counter() - start < timeout
        yield {
            "method": method,
            "rows": f"{rows:,}",
            "customers": f"{customers:,}",
            "time": "failed" if has_failed else format_seconds(seconds, timeout),
            "peak memory of the process": f"{peak_megabytes:,.0f} MB" if peak_megabytes else "",
        }


def load_shop_workloads(context):
    for name, query in SHOP_QUERIES.items() if context.data_directory and not context.quick else ():
        if (path := context.data_directory / f"{name}.parquet").exists():
            yield context.derive_workload(f"{name} visits", f"SELECT DISTINCT * FROM ({query.format(path)})", 0)


def run_section(context):
    workloads = list(load_shop_workloads(context)) or [generate_customer_workload(context, 2000)]
    yield "next-basket-recall", [measure_recall(workload) for workload in workloads]
    yield "next-basket-speed", list(measure_speed(context))
