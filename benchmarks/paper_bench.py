"""The experiments of Agrawal and Srikant's paper."""

import math
from dataclasses import replace

import altair as alt

import sqlmine
from benchmarks.harness import format_seconds, measure_mining

TIMEOUT = 20
# A fifth of the paper's size, so that the slowest algorithm finishes too.
DATA_SETS = [f"{shape}.D20K" for shape in ("T5.I2", "T10.I2", "T10.I4", "T20.I2", "T20.I4", "T20.I6")]
#: Higher than in the other benchmarks, for the same reason.
REAL_SUPPORTS = {"groceries": 0.001, "retail": 0.005, "online_retail": 0.025, "chess": 0.85, "mushroom": 0.3}
SUPPORTS = [0.02, 0.01, 0.005, 0.0025]
ALGORITHMS = {
    "SETM": {"algorithm": "setm"},
    "AIS": {"algorithm": "ais"},
    "AprioriTid": {"algorithm": "apriori_tid"},
    "Apriori": {"algorithm": "apriori"},
    "hybrid": {"compiled": False},
}
# Each configuration adds one optimization to the previous one.
OPTIMIZATIONS = {
    "Apriori": {"algorithm": "apriori"},
    "with the pair pass": {"switch_pass": 99, "compiled": False},
    "and the switch": {"switch_pass": 3, "packed": False, "compiled": False},
    "and bitmaps": {"switch_pass": 3, "compiled": False},
    "and compiled functions": {"compiled": True},
}
COLOUR = alt.Color("algorithm:N", scale=alt.Scale(domain=list(ALGORITHMS), scheme="tableau10"))


def compare_algorithms(workload, methods):
    with workload.connect() as con:
        times = {
            name: measure_mining(workload, con, TIMEOUT, max_runs=1, **options)[0] for name, options in methods.items()
        }
    row = {"data": workload.name, "support": f"{workload.min_support:.2%}"}
    return row | {name: format_seconds(seconds, TIMEOUT) for name, seconds in times.items()}


def measure_by_support(context):
    points, rows = [], []
    supports = [0.2, 0.1] if context.quick else SUPPORTS
    for name in DATA_SETS:
        workload = context.generate_workload(name)
        rows.append({"data": name})
        with workload.connect() as con:
            for algorithm, options in ALGORITHMS.items():
                seconds = 0
                for support in supports:
                    # A lower support never takes less time, so it would also time out.
                    if seconds < math.inf:
                        seconds, _ = measure_mining(
                            replace(workload, min_support=support), con, TIMEOUT, max_runs=1, **options
                        )
                    status = "finished" if seconds < math.inf else f"over {TIMEOUT} s"
                    point = {"data": name, "algorithm": algorithm, "support": support, "run": status}
                    points.append(point | {"seconds": min(seconds, TIMEOUT)})
                rows[-1][algorithm] = format_seconds(seconds, TIMEOUT)
    base = alt.Chart({"values": points}, width=230, height=170).encode(
        alt.X("support:O", sort="descending", axis=alt.Axis(format="~%")),
        alt.Y("seconds:Q", scale=alt.Scale(type="log")),
        COLOUR,
    )
    shape = alt.Shape("run:N", scale=alt.Scale(range=["circle", "triangle-up"]))
    chart = base.mark_line() + base.mark_point(filled=True, size=45).encode(shape)
    chart.facet(alt.Facet("data:N", sort=DATA_SETS, title=None), columns=3).save(
        context.image_directory / "paper-support.png", ppi=110
    )
    return rows


def measure_by_pass(context):
    workload = context.generate_workload("T10.I4.D100K")
    points, rows = [], []
    for memory, memory_limit in (("enough memory", "8GB"), ("150 MB", "150MB")):
        for algorithm in ("Apriori", "AprioriTid", "hybrid"):
            with workload.connect(memory_limit=memory_limit) as con:
                seconds, passes = measure_mining(workload, con, 20, max_runs=2, **ALGORITHMS[algorithm])
            points += [{"memory": memory, "algorithm": algorithm, **record} for record in passes or ()]
            switch = next((f"pass {record['k']}" for record in passes or () if record["method"] == "packed_tid"), "")
            time = format_seconds(seconds) if passes else "out of memory or over 20 s"
            rows.append({"memory": memory, "algorithm": algorithm, "time": time, "switch": switch})
    base = alt.Chart({"values": points}, width=230, height=170).encode(
        alt.X("k:O", title="pass", axis=alt.Axis(labelAngle=0)), COLOUR
    )
    times = [
        base.transform_filter(alt.datum.memory == memory).mark_line(point=True).properties(title=f"Time, {memory}")
        .encode(alt.Y("seconds:Q", scale=alt.Scale(type="log")))
        for memory in ("enough memory", "150 MB")
    ]  # fmt: skip
    sizes = base.transform_filter(alt.datum.memory == "enough memory").transform_filter(alt.datum.actual_rows > 0)
    sizes = sizes.transform_fold(["actual_rows", "estimated_rows"], ["size", "rows"]).transform_filter(
        alt.datum.rows > 0
    )
    sizes = sizes.mark_line().encode(alt.Y("rows:Q", scale=alt.Scale(type="log")), strokeDash="size:N")
    alt.hconcat(*times, sizes.properties(title="Size of C^k")).save(
        context.image_directory / "paper-passes.png", ppi=110
    )
    return rows


def measure_scale_up(context):
    series = {
        "baskets": {
            n: context.generate_workload(f"T10.I4.D{size}", 0.0075)
            for n, size in ((10**5, "100K"), (500_000, "500K"), (10**6, "1M"), (2 * 10**6, "2M"))
        },
        "items": {n: context.generate_workload("T10.I4.D100K", 0.0075, items=n) for n in (1000, 2500, 5000, 10_000)},
        # The same number of rows, and a threshold of 500 baskets throughout.
        "basket size": {
            t: context.generate_workload(f"T{t}.I4.D{10**6 // t}", 500 * t / 10**6) for t in (5, 10, 20, 50)
        },
    }
    points = []
    for variable, workloads in series.items():
        for size, workload in workloads.items():
            with workload.connect() as con:
                seconds, _ = measure_mining(workload, con, 600, max_runs=1 if size > 10**6 else 2)
            points.append({"variable": variable, "size": size, "seconds": seconds})
    base = alt.Chart({"values": points}, width=230, height=170).mark_line(point=True)
    charts = [
        base.transform_filter(alt.datum.variable == variable).encode(
            alt.X("size:Q", title=variable, scale=alt.Scale(type=scale), axis=alt.Axis(format="~s")),
            alt.Y("seconds:Q", scale=alt.Scale(type=scale)),
        )
        for variable, scale in zip(series, ("log", "linear", "linear"), strict=True)
    ]
    alt.hconcat(*charts).save(context.image_directory / "paper-scale.png", ppi=110)


def run_section(context):
    context.image_directory.mkdir(exist_ok=True)
    yield "paper passes", measure_by_pass(context)
    sqlmine.frequent_itemsets([[1, 2]], min_count=1, compiled=True).close()  # Loads the compiled functions.
    gains = [context.generate_workload(name) for name in ("T10.I4.D100K", "T20.I6.D20K", "T10.I4.D500K")]
    yield "paper gains", [compare_algorithms(workload, OPTIMIZATIONS) for workload in gains]
    measure_scale_up(context)
    real_workloads = [
        replace(workload, min_support=REAL_SUPPORTS[name])
        for name, workload in context.load_real_workloads().items()
        if name in REAL_SUPPORTS
    ]
    if real_workloads:
        yield "paper real", [compare_algorithms(workload, ALGORITHMS) for workload in real_workloads]
    yield "paper support", measure_by_support(context)
