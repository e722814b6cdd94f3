"""The time of `discover` by row count, and the overhead of `adjust`."""

from functools import partial

import sqlmine
from benchmarks.harness import format_seconds, measure_min_time

PRODUCT_COUNT = 70_000
# Baskets have about ten lines.
BASKET_COUNTS = (150_000, 1_500_000)


def generate_shop(context, baskets):
    """Generate power-law item frequencies and long-tailed basket sizes. One basket in five also contains a bundle."""
    baskets = context.scale_size(baskets)
    uniform_sql = "((hash(tid || ':' || {}) % 1000000 + 0.5) / 1e6)".format
    size = f"least(ceil(12 * ({uniform_sql('-1')} ** -0.45 - 1)), 400)::INT"
    independent_items = f"SELECT tid, floor(20 * {PRODUCT_COUNT / 20 + 1} ** {uniform_sql('n')} - 20)::INT AS item"
    independent_items += f" FROM (SELECT tid, unnest(range({size})) AS n FROM range({baskets}) AS r(tid))"
    bundle_items = "SELECT tid, (hash(bundle || '/' || unnest(range(2 + bundle % 3))) % 20000)::INT"
    bundle_items += (
        f" FROM (SELECT tid, floor(2000 ** {uniform_sql('-2')})::INT AS bundle FROM range(0, {baskets}, 5) AS r(tid))"
    )
    select = f"SELECT DISTINCT * FROM ({independent_items} UNION ALL {bundle_items}) ORDER BY tid"
    return context.derive_workload(f"{baskets:,} baskets with bundles", select, 0.2 if context.quick else 0.0005)


def measure_discover(workload, con):
    rows, products = con.execute("SELECT count(*), count(DISTINCT item) FROM t").fetchone()
    seconds, bundles = measure_min_time(partial(sqlmine.discover, "t", con))
    bundles.close()
    row = {"data": workload.name, "rows": f"{rows:,}", "products": f"{products:,}"}
    return row | {"time": format_seconds(seconds)}


def measure_adjust(workload, con):
    run_mining = partial(sqlmine.association_rules, "t", con, min_support=workload.min_support)
    row = {"data": workload.name}
    baseline_seconds, rules = measure_min_time(run_mining)
    with rules:
        row |= {"rules": f"{len(rules):,}", "mining": format_seconds(baseline_seconds)}
    for name, options in {"with `adjust`": {}, "and `max_p`": {"max_p": 0.01}}.items():
        seconds, rules = measure_min_time(partial(run_mining, adjust="basket_size", **options))
        rules.close()
        row[name] = format_seconds(seconds)
    return row


def run_section(context):
    real_workloads = context.load_real_workloads()
    shops = [real_workloads[name] for name in ("groceries", "online_retail") if name in real_workloads]
    generated = [generate_shop(context, baskets) for baskets in BASKET_COUNTS]
    for table_name, measure, workloads in (
        ("discover", measure_discover, [*shops, *generated]),
        ("adjust", measure_adjust, [*shops, generated[0]]),
    ):
        rows = []
        for workload in workloads:
            with workload.connect() as con:
                rows.append(measure(workload, con))
        yield table_name, rows
