"""Tests in Chromium that the report's sentences and charts are true of the data."""

import re

import pyarrow as pa
import pytest
from conftest import ROOT
from test_report import generate_visits, parse_number, set_filters, wait_for_charts

import sqlmine

FIND_CLIPPED_TEXT_SCRIPT = """(section) => [...section.querySelectorAll("svg, svg text, li > *, h4")]
    .filter((element) => {
        const box = element.getBoundingClientRect();
        const container = element.parentElement.closest("svg, .plot").getBoundingClientRect();
        const isVisible = getComputedStyle(element).opacity !== "0";
        return isVisible && (box.left < container.left - 1 || box.right > Math.min(container.right + 1, innerWidth));
    })
    .map((element) => element.textContent)"""


def mine_shop(mining_function=sqlmine.association_rules, **options):
    return mining_function(ROOT / "datasets" / "shop.csv", tid="order_id", item="product", **options)


def get_bars(page, chart_id):
    bars = wait_for_charts(page).locator(f"#{chart_id} li")
    return bars.evaluate_all("bars => bars.map((bar) => [...bar.children].map((part) => part.textContent))")


def build_store_lines(**baskets_by_store):
    baskets = [(store, basket) for store, store_baskets in baskets_by_store.items() for basket in store_baskets]
    return pa.Table.from_pylist(
        [{"store": store, "tid": tid, "item": item} for tid, (store, basket) in enumerate(baskets) for item in basket]
    )


# Maps each kind of result to its factory and the IDs of its charts.
RESULTS = {
    "rules": (lambda: mine_shop(min_support=0.02), ["scatter", "items"]),
    "itemsets": (lambda: mine_shop(sqlmine.frequent_itemsets, min_support=0.03), ["items", "sets"]),
    "bundles": (lambda: mine_shop(sqlmine.discover), ["scatter", "items"]),
    "companions": (lambda: mine_shop(sqlmine.companions, top=3), ["scatter"]),
    "groups": (lambda: mine_shop(min_support=0.03, per="store"), ["differences", "items"]),
    "comparison": (lambda: mine_shop(min_support=0.03, per="store").compare(), ["differences"]),
    "recount": (lambda: mine_shop(min_support=0.02).recount(where="order_id < 60"), ["changes", "scatter"]),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_charts_have_question_titles_and_rounded_labels_and_fit_after_narrowing(open_report, kind):
    create_result, chart_ids = RESULTS[kind]
    page = open_report(create_result())
    charts = wait_for_charts(page)
    assert charts.locator("figure").evaluate_all("figures => figures.map(({ id }) => id)") == chart_ids
    assert all(title.endswith("?") for title in charts.locator("h3").all_text_contents())
    for width, search in ((1280, ""), (1280, "b"), (390, "b")):
        page.set_viewport_size({"width": width, "height": 800})
        set_filters(page, search=search)
        assert wait_for_charts(page).evaluate(FIND_CLIPPED_TEXT_SCRIPT) == []
        for label in charts.locator(":is(.role-axis-label, .role-legend-label) text").all_text_contents():
            assert len(re.sub(r"\D", "", label).strip("0")) <= 3


def test_scatter_sample_is_independent_of_the_sort_order(open_report):
    rules = mine_shop(min_support=0.005, min_confidence=0.3)
    page, samples = open_report(rules), []
    for column in ("support", "confidence"):
        set_filters(page, sort=column)
        page.reload()
        points = wait_for_charts(page).locator("#scatter .role-mark path")
        samples.append(points.evaluate_all("points => points.map((point) => point.__data__.datum.name)"))
    assert samples[0] == samples[1] and len(set(samples[0])) == 1000 < len(rules)
    assert f"1,000 of the {len(rules):,} rules" in page.inner_text("#scatter p")


def test_comparison_chart_names_each_group_with_its_own_counts(open_report):
    lines = build_store_lines(east=["ab"] * 30 + ["a"] * 10 + ["c"] * 40, west=["a"] * 20 + ["c"] * 20)
    comparison = sqlmine.association_rules(lines, min_count=5, per="store").compare()
    page = open_report(comparison)
    assert get_bars(page, "differences") == [["east", "75% (30 of 40)"], ["west", "0% (0 of 20)"]]
    assert "In west it is 0% (0 of 20)." in page.inner_text("#findings")


def test_no_finding_claims_a_rule_for_one_group_when_another_only_missed_the_threshold(open_report):
    lines = build_store_lines(east=["ab"] * 60 + ["cd"] * 20, west=["ab"] * 19 + ["cd"] * 20 + ["e"] * 60)
    page = open_report(sqlmine.association_rules(lines, min_count=20, per="store"))
    assert not re.search("only|elsewhere", page.inner_text("#findings"), re.IGNORECASE)
    assert re.search("Among all baskets in (east|west)", page.inner_text("#findings"))


def test_items_chart_does_not_sum_counts_over_groups(open_report):
    lines = build_store_lines(east=["a"] * 5, west=["a"] * 3)
    page = open_report(sqlmine.frequent_itemsets(lines, min_count=1, per="store"))
    assert get_bars(page, "items") == [["east: a", "5 baskets"], ["west: a", "3 baskets"]]


def test_changes_chart_shows_the_proportion_before_and_after(open_report):
    rules = sqlmine.association_rules([["a", "b"]] * 80 + [["a"]] * 20 + [["b"]] * 100, min_count=1)
    page = open_report(rules.recount([["a", "b"]] * 30 + [["a"]] * 70))
    assert get_bars(page, "changes") == [["Before", "80%"], ["After", "30%"]]
    assert "Before, the confidence was 80%." in page.inner_text("#findings")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "at the customer's next visit, not counting repeat purchases of what the first visit held."),
        ({"repeats": True}, "at the customer's next visit."),
        ({"repeats": True, "within": 2}, "within 2."),
    ],
)
def test_sequential_sentences_state_the_window_and_excluded_repeats(open_report, options, expected):
    arguments = {"customer": "customer", "time": "time", "min_count": 20, "min_confidence": 0.1, "max_length": 2}
    page = open_report(sqlmine.sequential_rules(generate_visits(), item="item", **arguments, **options))
    findings = page.locator("#findings article").all_inner_texts()
    assert findings and all(expected in finding for finding in findings)
    assert f"“then” products {expected}" in page.text_content("#glossary")
    assert "Visits followed" in page.inner_text("thead")


@pytest.mark.parametrize("pair_count", [20, 26])
def test_link_below_or_near_chance_is_not_called_clear(open_report, pair_count):
    baskets = [["a", "b"], ["c"]] * pair_count + [["a"], ["b"]] * (50 - pair_count)
    page = open_report(sqlmine.association_rules(baskets, min_count=1, min_confidence=0))
    assert page.locator("#findings h2").all_text_contents() == ["Common"]
    assert parse_number(re.search(r"the lift is ([\d.]+)\.", page.inner_text("#findings"))[1]) == pair_count / 25
    assert "Baskets with both" in page.inner_text("thead")


def test_sequential_rule_below_chance_is_no_finding(open_report):
    # Every customer buys in descending order, except a few, so "a then b" is rarer than in a random order.
    orders = ["ba"] * 30 + ["ab"] * 10
    visits = [
        {"customer": customer, "time": time, "item": item}
        for customer, order in enumerate(orders)
        for time, item in enumerate(order)
    ]
    rules = sqlmine.sequential_rules(pa.Table.from_pylist(visits), item="item", customer="customer", time="time")
    rules = rules.filter("adjusted_lift < 1")
    assert len(rules) == 1 and open_report(rules).locator("#findings article").count() == 0


def test_header_says_which_baskets_were_counted(open_report):
    page = open_report(mine_shop(min_support=0.05, where="store = 'harbor'"))
    assert "baskets where store = 'harbor'." in page.inner_text("header")


def test_header_of_filtered_result_shows_its_filter(open_report):
    page = open_report(mine_shop(min_support=0.02).filter("lift > 2"))
    assert "filter(where='lift > 2') kept" in page.locator("header #result-filters").inner_text()
