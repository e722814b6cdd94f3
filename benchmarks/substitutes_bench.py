"""Substitutes, beside a self-join written by hand."""

import sqlmine
from benchmarks.harness import format_seconds, measure_min_time

# The same result columns, with the textbook z. It has the same `min_customers`, and counts each pair once.
MANUAL_SUBSTITUTES_SQL = """
    CREATE OR REPLACE TEMP TABLE by_hand AS
    WITH lines AS (SELECT DISTINCT customer, tid, item FROM t),
    scales AS (
      SELECT customer, sum(s * (s - 1)) / sum(s) ** 2 AS scale
      FROM (SELECT customer, count(*) AS s FROM lines GROUP BY customer, tid) GROUP BY customer),
    histories AS (SELECT customer, item, count(*) AS n FROM lines GROUP BY ALL),
    items AS (SELECT item, count(*) AS buyers FROM histories GROUP BY item HAVING buyers >= $min_customers),
    frequent AS (SELECT * FROM histories JOIN scales USING (customer) SEMI JOIN items USING (item)),
    total AS (
      SELECT sum(d * (d - 1)) / sum(d) ** 2 AS factor FROM (SELECT count(*) AS d FROM histories GROUP BY customer)),
    shared AS (
      SELECT a.item AS i1, b.item AS i2, count(*) AS customers, sum(a.n * b.n * a.scale) AS expected_count
      FROM frequent AS a JOIN frequent AS b ON a.customer = b.customer AND a.item < b.item
      GROUP BY ALL HAVING customers >= $min_customers),
    together AS (
      SELECT a.item AS i1, b.item AS i2, count(*) AS count
      FROM lines AS a JOIN lines AS b ON a.customer = b.customer AND a.tid = b.tid AND a.item < b.item GROUP BY ALL),
    scored AS (
      SELECT s.*, coalesce(count, 0) AS basket_count, a.buyers * b.buyers * factor AS expected,
        (customers - expected) / sqrt(expected) * sqrt((expected_count + 1) / (basket_count + 1)) AS score
      FROM shared AS s LEFT JOIN together USING (i1, i2)
      JOIN items AS a ON a.item = i1 JOIN items AS b ON b.item = i2 CROSS JOIN total WHERE score > 0)
    SELECT *, row_number() OVER (PARTITION BY item ORDER BY score DESC) AS rank
    FROM (SELECT unnest([i1, i2]) AS item, unnest([i2, i1]) AS substitute, * EXCLUDE (i1, i2) FROM scored)
    QUALIFY rank <= 10"""
BASKETS_PER_CUSTOMER, BASKET_SIZE = 15, 10


def generate_workload(context, customer_count):
    """Each customer has 100 of 15,000 skewed product types. Type t has the substitutes 2t and 2t + 1."""
    lines = f"""SELECT tid, tid // {BASKETS_PER_CUSTOMER} AS customer, unnest(range({BASKET_SIZE})) AS n
        FROM range({context.scale_size(customer_count) * BASKETS_PER_CUSTOMER}) AS r(tid)"""
    favorite = "hash(tid || ':' || n) % 100"
    product_type = f"floor(30 * 501 ** (hash(customer || '/' || {favorite}) % 1000000 / 1e6) - 30)::INT"
    select = f"""SELECT DISTINCT customer, tid, 2 * type + (hash(tid || '+' || type) % 2)::INT AS item
        FROM (SELECT *, {product_type} AS type FROM ({lines})) ORDER BY tid"""
    return context.derive_workload(f"substitutes of {customer_count} customers", select, 0)


def measure_workload(workload, min_customers):
    with workload.connect() as con:
        manual_seconds, _ = measure_min_time(
            lambda: con.execute(MANUAL_SUBSTITUTES_SQL, {"min_customers": min_customers}) and None
        )
    with workload.connect(memory_limit="2GB") as con:
        seconds, result = measure_min_time(
            lambda: sqlmine.substitutes(
                "t", con, tid="tid", item="item", customer="customer", min_customers=min_customers
            )
        )
        best_matches = [row for row in result.to_arrow().to_pylist() if row["rank"] == 1]
        row_count, customer_count = con.execute("SELECT count(*), count(DISTINCT customer) FROM t").fetchone()
    planted_count = sum(row["item"] ^ 1 == row["substitute"] for row in best_matches)
    return {
        "rows": f"{row_count:,}",
        "customers": f"{customer_count:,}",
        "planted best matches": f"{planted_count:,} of {len(best_matches):,}",
        "sqlmine, in 2 GB": format_seconds(seconds),
        "a self-join, in 8 GB": format_seconds(manual_seconds),
        "ratio": f"{manual_seconds / seconds:.2f}",
    }


def run_section(context):
    sizes = [(10_000, 5), (100_000, 15)]
    yield "substitutes", [measure_workload(generate_workload(context, n), min_customers) for n, min_customers in sizes]
