"""Each mining option against a baseline that computes the same result."""

from functools import partial

import sqlmine
from benchmarks.harness import format_seconds, measure_min_time


def compare_with_baseline(option_name, workload, action, baseline_name, baseline):
    (seconds, result), (baseline_seconds, _) = measure_min_time(action), measure_min_time(baseline)
    result.close()
    row = {
        "option": option_name,
        "data": workload.name,
        "time": format_seconds(seconds),
        "baseline": baseline_name,
    }
    return row | {"its time": format_seconds(baseline_seconds), "ratio": f"{baseline_seconds / seconds:.2f}"}


def measure_top(workload, con, run_mining, name, **options):
    run_mining = partial(run_mining, "t", con, **options)
    final_min_count = min(run_mining(top=100).to_arrow()["count"].to_pylist(), default=1)
    mine_at_final_count = partial(run_mining, min_count=final_min_count)
    return compare_with_baseline(
        f"`top=100` {name}", workload, partial(run_mining, top=100), "its final threshold", mine_at_final_count
    )


def measure_contains(workload, con):
    frequent_items = workload.run_mining(con, max_length=1).to_arrow()["itemset"].to_pylist()
    (item,) = frequent_items[len(frequent_items) // 2] if frequent_items else (0,)

    def mine_and_filter():
        with workload.run_mining(con) as result:
            con.execute(f"CREATE OR REPLACE TEMP TABLE kept AS FROM {result.name} WHERE list_contains(itemset, {item})")

    return compare_with_baseline(
        "`contains` a median item",
        workload,
        partial(workload.run_mining, con, contains=[item]),
        "mine all, filter",
        mine_and_filter,
    )


def measure_per(workload, con):
    con.execute("CREATE TABLE stores AS SELECT *, hash(tid) % 100 AS store FROM t")
    run_mining = partial(
        sqlmine.frequent_itemsets, "stores", con, min_support=max(0.01, workload.min_support), min_count=5
    )

    def run_baseline_loop():
        for store in range(100):
            run_mining(where=f"store = {store}").close()

    return compare_with_baseline(
        "`per` 100 groups", workload, partial(run_mining, per="store"), "a loop over them", run_baseline_loop
    )


def measure_recommend(workload, con, count):
    rules = sqlmine.association_rules(
        "t", con, min_support=workload.min_support, max_consequent=1, top=count, by="lift"
    )
    carts = con.sql("SELECT list(item) FROM t GROUP BY tid").fetchall()
    rule_rows = [
        (frozenset(r["antecedent"]), r["consequent"][0], r["confidence"]) for r in rules.to_arrow().to_pylist()
    ]

    def run_baseline_loop():
        for (items,) in carts:
            cart, scores = set(items), {}
            for antecedent, item, confidence in rule_rows:
                if antecedent <= cart and item not in cart:
                    scores[item] = max(scores.get(item, 0), confidence)
            sorted(scores, key=scores.get, reverse=True)[:5]

    return compare_with_baseline(
        f"`recommend` by {len(rules):,} rules",
        workload,
        partial(rules.recommend, "t"),
        "a Python loop",
        run_baseline_loop,
    )


def run_section(context):
    rows = []
    for workload in context.replicate_real_workloads():
        if workload.name.startswith(("online_retail", "retail")):
            with workload.connect() as con:
                rows.append(measure_top(workload, con, sqlmine.association_rules, "rules"))
    small, large = context.generate_workload("T10.I4.D100K"), context.generate_workload("T10.I4.D2M")
    with large.connect() as con:
        rows += [measure_contains(large, con), measure_per(large, con)]
    with small.connect() as con:
        rows.append(measure_recommend(small, con, 1000))
    yield "options", rows
