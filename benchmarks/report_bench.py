"""How long the report takes to write, to open in Chromium, and to respond to input."""

import shutil

from playwright.sync_api import sync_playwright

import sqlmine
from benchmarks.harness import RESULTS_DIRECTORY, format_seconds, measure_min_time

RULE_COUNT = 200_000
# Resolves after the next paint, which directly follows an animation frame.
_NEXT_PAINT = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
_SET_FILTER_SCRIPT = f"""async ([name, value]) => {{
    const field = document.querySelector(`#filters [name=${{name}}]`), start = performance.now();
    field.value = value;
    field.dispatchEvent(new Event("input", {{ bubbles: true }}));
    await {_NEXT_PAINT};
    return (performance.now() - start) / 1000;
}}"""
_FILTERS = {
    "search for a product": ("search", "product 1"),
    "set a minimum confidence": ("min_confidence", "60"),
    "sort by support": ("sort", "support"),
}


def wait_for_charts(page):
    page.wait_for_selector("#charts[aria-busy=false]", state="attached")


def measure_load_time(page, path):
    """Return the seconds from navigation until the table is painted, and until the charts are."""
    page.goto(path.as_uri(), wait_until="commit")
    page.wait_for_function("document.querySelector('#view tbody tr')")
    table = page.evaluate(f"{_NEXT_PAINT}.then(() => performance.now() / 1000)")
    wait_for_charts(page)
    return table, page.evaluate("performance.now() / 1000")


def measure_filter_latency(page, name, value):
    """Return the longer of the times to set the filter and to clear it."""
    times = []
    for text in (value, ""):
        times.append(page.evaluate(_SET_FILTER_SCRIPT, [name, text]))
        wait_for_charts(page)
    return max(times)


def run_section(context):
    workload, path = context.generate_workload("T10.I4.D100K"), RESULTS_DIRECTORY / "report.html"
    with workload.connect() as con:
        con.execute("CREATE TABLE named AS SELECT tid, 'A RATHER LONG NAME FOR PRODUCT ' || item AS item FROM t")
        with sqlmine.association_rules("named", con, top=context.scale_size(RULE_COUNT), min_support=0.0015) as rules:
            write_seconds, _ = measure_min_time(lambda: rules.report(path), max_runs=1)
            rows = {"rules": f"{len(rules):,}", "write the page": format_seconds(write_seconds)}
    rows["its size"] = f"{path.stat().st_size / 1e6:.1f} MB"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        table, charts = measure_load_time(page, path)
        rows |= {"open, until the table shows": format_seconds(table), "until all charts show": format_seconds(charts)}
        rows |= {name: f"{1000 * measure_filter_latency(page, *setting):.0f} ms" for name, setting in _FILTERS.items()}
    yield "report", [{"step": name, "measured": text} for name, text in rows.items()]
