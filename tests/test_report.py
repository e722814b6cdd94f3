"""Tests the report in Chromium against SQL queries on the result."""

import csv
import json
import random
import re

import duckdb
import pyarrow as pa
import pytest
from conftest import ROOT

import sqlmine

MARKUP_LABEL = "</script><img src=x onerror=\"document.title='run'\">"
# Makes labels long, with a common prefix, a comma and consecutive spaces.
PREFIX = "SET OF 3  VINTAGE CAFÉ TINS, LARGE: "
FIRST_CUSTOMER = 918_273_645_000
WIDTHS = pytest.mark.parametrize("width", [1280, 390])
READ_ROWS_SCRIPT = """rows => rows.map((row) => ({
    sides: [...row.querySelectorAll(".side")].map((side) => [...side.querySelectorAll("a")].map((a) => a.textContent)),
    ...Object.fromEntries(
        [...row.querySelectorAll(".metric")].map((td) => [td.dataset.column, td.firstChild.textContent])
    ),
}))"""
FIND_OVERFLOW_SCRIPT = """() => [...document.querySelectorAll("html, .card, .plot, #view, td, th, li, .suggestions")]
    .filter((element) => element.scrollWidth > element.clientWidth + 1)
    .map((element) => `${element.tagName}#${element.id}.${element.className}`)"""


@pytest.fixture(scope="module")
def con():
    with duckdb.connect() as con:
        lines = f"SELECT *, '{PREFIX}' || product AS name FROM '{ROOT / 'datasets' / 'shop.csv'}'"
        yield con.execute(f"CREATE TABLE lines AS {lines}")


def mine_lines(con, mining_function=sqlmine.association_rules, **options):
    return mining_function("lines", con, **{"tid": "order_id", "item": "name", **options})


@pytest.fixture(scope="module")
def rules(con):
    return mine_lines(con, min_support=0.005, min_confidence=0.3, value="quantity * price")


def generate_visits(seed=0):
    """Each visit has one of the two brands of each of the customer's two products, and often a pair of companions."""
    generator, rows = random.Random(seed), []
    for index in range(120):
        for time in range(6):
            items = [f"{product}{generator.choice('ab')}" for product in (f"tea {index % 6}", f"jam {index // 20}")]
            if generator.random() < 0.5:
                items += [f"{name} {time % 3}" for name in ("pen", "ink")]
            rows += [{"customer": FIRST_CUSTOMER + index, "time": time, "item": item} for item in items]
    return pa.Table.from_pylist(rows)


def set_filters(page, **filters):
    for name, value in filters.items():
        field = page.locator(f"#filters [name={name}]")
        if not field.is_visible():
            page.click("text=More filters")
        field.select_option(value) if name in ("sort", "direction", "group", "size") else field.fill(value)


def select_product(page, field, text):
    """Type `text` into a product field, and select the first suggestion with the keyboard."""
    page.fill(f"[name={field}]", text)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")


def get_active_filters(page):
    return page.locator("#active-filters .filter").all_text_contents()


def assert_no_overflow(page):
    wait_for_charts(page)
    assert page.evaluate(FIND_OVERFLOW_SCRIPT) == []
    assert not re.search("undefined|NaN|null", page.inner_text("main"))


def click_link(page, selector):
    """Click `selector` and wait until the page has rendered."""
    page.evaluate("document.querySelector('#status').replaceChildren()")
    page.click(selector)
    page.wait_for_selector("#status:not(:empty)")


def get_table_rows(page):
    return page.eval_on_selector_all("#view tr.row", READ_ROWS_SCRIPT)


def wait_for_charts(page):
    page.wait_for_selector("#charts[aria-busy=false]", state="attached")
    return page.locator("#charts")


def parse_number(text):
    return float(re.sub(r"[,%\N{MULTIPLICATION SIGN}]", "", text))


def get_match_count(page):
    return int(parse_number(page.inner_text("#status").split()[0]))


def query_rules(result, where="TRUE", order="lift DESC"):
    tie_breakers = "lift DESC, antecedent, consequent"
    rows = result.con.sql(f"FROM {result.name} WHERE {where} ORDER BY {order}, {tie_breakers}")
    return [dict(zip(rows.columns, row, strict=True)) for row in rows.fetchall()]


def assert_rows_match(rows, expected):
    assert expected and [row["sides"] for row in rows] == [[row["antecedent"], row["consequent"]] for row in expected]
    for row, expected_row in zip(rows, expected, strict=True):
        assert parse_number(row["count"]) == expected_row["count"]
        for name, scale in (("support", 100), ("confidence", 100), ("lift", 1)):
            assert 0.99 * scale * expected_row[name] < parse_number(row[name]) <= scale * expected_row[name] + 1e-9


def download_csv(page):
    with page.expect_download() as download:
        page.click("#download")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@WIDTHS
def test_filters_and_sorting_match_sql_and_persist_after_reload(open_report, rules, width):
    page = open_report(rules, width)
    assert get_match_count(page) == len(rules) > 1000
    for column in ("value", "support", "conviction"):
        set_filters(page, sort=column)
        assert_rows_match(get_table_rows(page), query_rules(rules, order=f"{column} DESC")[:15])
    set_filters(page, sort="confidence", direction="ascending")
    assert_rows_match(get_table_rows(page), query_rules(rules, order="confidence ASC")[:15])
    set_filters(page, min_support="3.5")
    assert get_match_count(page) == len(query_rules(rules, "support >= 0.035"))

    # The search ignores case, accents and word order.
    set_filters(page, then_search="MILK cafe vintage", min_support="0.7", sort="confidence")
    expected = query_rules(rules, f"list_contains(consequent, '{PREFIX}milk') AND support >= 0.007", "confidence DESC")
    page.click("#next")
    assert_rows_match(get_table_rows(page), expected[15:30])
    page.reload()
    page.wait_for_selector("tr.row")
    assert_rows_match(get_table_rows(page), expected[15:30])
    assert get_match_count(page) == len(expected) and page.input_value("[name=min_support]") == "0.7"
    saved = [(json.loads(row["antecedent"]), float(row["lift"])) for row in download_csv(page)]
    assert saved == [(row["antecedent"], row["lift"]) for row in expected]

    # Click the row at the bottom edge of the viewport.
    page.locator("tr.row").last.evaluate("row => { row.scrollIntoView(false); row.click(); }")
    last, sentence = expected[29], page.locator("tr.detail .sentence")
    assert sentence.inner_text().startswith(f"Of the {last['antecedent_count']:,} baskets with SET OF 3")
    assert 0 < sentence.bounding_box()["y"] < 800
    assert_no_overflow(page)


def test_threshold_equal_to_displayed_value_matches_the_row(open_report):
    # 80.97% would round to 81%, and 29 / 100 is not 29 * 0.01.
    baskets = [["a", "b"]] * 200 + [["a"]] * 47 + [["c", "d"]] * 29 + [["c"]] * 71
    page = open_report(sqlmine.association_rules(baskets, min_count=1, min_confidence=0))
    set_filters(page, sort="confidence")
    assert [row["confidence"] for row in get_table_rows(page)] == ["100%", "100%", "80.9%", "29%"]
    for threshold, expected_count in (("81", 2), ("80.9", 3), ("29", 4)):
        set_filters(page, min_confidence=threshold)
        assert get_match_count(page) == expected_count


def test_search_matches_word_prefixes_in_any_order_and_suggestion_selects_one_product(open_report):
    names = ["SHAMPOO", "HAMPER", "SMOKED HAM", "HAM", "緑茶葉"]
    page = open_report(sqlmine.association_rules([names], min_count=1, max_length=2))

    def get_side_names(index):
        return {row["sides"][index][0] for row in get_table_rows(page)}

    for text, expected in (("ham smo", {"SMOKED HAM"}), ("茶", {"緑茶葉"}), ("ham", {"HAM", "HAMPER", "SMOKED HAM"})):
        set_filters(page, if_search=text)
        assert get_side_names(0) == expected
    assert page.locator(".suggestions button").all_text_contents() == ["HAM", "SMOKED HAM", "HAMPER"]
    page.click(".suggestions button")
    assert get_side_names(0) == {"HAM"} and get_match_count(page) == 4
    select_product(page, "then_search", "sham")
    assert [row["sides"] for row in get_table_rows(page)] == [[["HAM"], ["SHAMPOO"]]]
    assert get_active_filters(page) == ["If: HAM", "Then: SHAMPOO"]
    assert page.input_value("[name=then_search]") == "SHAMPOO"


def test_every_filter_is_visible_and_product_link_resets_the_others(open_report, rules):
    page = open_report(rules, 390)
    # The threshold on leverage has no field.
    page.evaluate("location.hash = 'size=3&min_leverage=1'")
    page.wait_for_selector("#active-filters .filter")
    assert get_active_filters(page) == ["Number of products: 3", "Leverage %, at least: 1"]
    assert get_match_count(page) == len(query_rules(rules, "len(antecedent || consequent) = 3 AND leverage >= 0.01"))
    page.click("#active-filters >> text=Leverage")
    for size, condition in (("3", "= 3"), ("2-3", "<= 3")):
        set_filters(page, size=size)
        assert get_match_count(page) == len(query_rules(rules, f"len(antecedent || consequent) {condition}"))
    name = page.text_content("#view a.product")
    click_link(page, "#view a.product")
    expected = query_rules(rules, f"list_contains(antecedent || consequent, '{name}')")
    assert get_active_filters(page) == [f"Either side: {name}"]
    assert get_match_count(page) == len(download_csv(page)) == len(expected)
    page.go_back()
    page.wait_for_selector("#active-filters >> text=2 to 3")


def test_companions_of_one_product_agree_in_rows_count_download_and_link(open_report, con):
    companions = mine_lines(con, sqlmine.companions, item="product", top=3)
    expected = [row["companion"] for row in companions.to_arrow().to_pylist() if row["item"] == "pasta"]
    page = open_report(companions)
    select_product(page, "if_search", "pasta")
    page.reload()
    page.wait_for_selector("tr.row")
    assert [row["sides"][1][0] for row in get_table_rows(page)] == expected
    assert [row["companion"] for row in download_csv(page)] == expected and get_match_count(page) == len(expected)


def test_recount_sorts_by_change_under_named_periods(open_report, con):
    recount = mine_lines(con, min_support=0.02, where="store = 'harbor'").recount(where="store = 'center'")
    page = open_report(recount)
    assert page.locator("#periods dd").all_text_contents() == [
        f"{count:,} baskets in “lines”, where store = '{store}'"
        for store in ("harbor", "center")
        for (count,) in con.sql(f"SELECT count(DISTINCT order_id) FROM lines WHERE store = '{store}'").fetchall()
    ]
    for direction in ("DESC", "ASC"):
        page.click("th >> text=Change")
        expected = query_rules(recount, order=f"confidence - was_confidence {direction}")[0]
        before, after = expected["was_confidence"], expected["confidence"]
        row = get_table_rows(page)[0]
        actual = [parse_number(row[name]) for name in ("was_confidence", "confidence", "confidence_change")]
        assert actual == pytest.approx([100 * before, 100 * after, 100 * (after - before)], abs=0.1)
    recount.save("saved_recount")
    assert "store = <masked>" in open_report(sqlmine.load("saved_recount", con)).text_content("#periods dd")


@WIDTHS
def test_charts_apply_filters_and_show_full_labels(open_report, rules, width):
    page = open_report(rules, width)
    set_filters(page, min_support="3", search="pasta")
    expected = query_rules(rules, f"support >= 0.03 AND list_contains(antecedent || consequent, '{PREFIX}pasta')")
    assert wait_for_charts(page).locator("#scatter .role-mark path").count() == len(expected)
    assert page.locator("#items li").first.text_content() == f"{PREFIX}pasta{len(expected)} rules"


def test_row_detail_shows_counts_for_each_group_and_columns_do_not_shift(open_report, con):
    rules = mine_lines(con, min_support=0.02, per="store")
    page = open_report(rules)
    header_offsets = set()
    for _ in range(3):
        header_offsets.add(tuple(page.eval_on_selector_all("th", "cells => cells.map((cell) => cell.offsetLeft)")))
        page.click("#next")
    assert len(header_offsets) == 1
    set_filters(page, search="beef + buns", size="2")
    listed_states = set()
    for index, table_row in enumerate(get_table_rows(page)):
        page.locator("tr.row button").nth(index).click()
        left, right = table_row["sides"]
        rules_by_store = {
            row["store"]: row for row in query_rules(rules, f"antecedent = {left} AND consequent = {right}")
        }
        for store, cell in zip(
            ["center", "harbor", "suburb"], page.locator(".detail li").all_inner_texts(), strict=True
        ):
            row = rules_by_store.get(store)
            assert cell.startswith(store)
            assert (f"{row['count']} of {row['antecedent_count']}" if row else "not listed") in cell
            listed_states.add(bool(row))
    assert listed_states == {True, False}
    set_filters(page, search="", group="harbor", sort="count")
    assert_rows_match(
        get_table_rows(page),
        query_rules(rules, "store = 'harbor' AND len(antecedent || consequent) = 2", "count DESC")[:15],
    )
    page.click("tr.row button")
    assert "Among all baskets in harbor" in page.inner_text(".sentence")


def test_findings_match_sql_and_link_to_their_rows(open_report, rules):
    page = open_report(rules)
    cards = page.locator("#findings article")
    assert cards.count() == 4
    used_labels = []
    for index, card in enumerate(cards.all()):
        base, count = re.search(r"Of the ([\d,]+) baskets with .*, ([\d,]+) \(", card.inner_text()).groups()
        names = sorted(set(card.locator("a.product").all_text_contents()))
        used_labels += names
        matching_rules = query_rules(rules, f"list_sort(antecedent || consequent) = {names}")
        assert (parse_number(base), parse_number(count)) in [
            (row["antecedent_count"], row["count"]) for row in matching_rules
        ]
        click_link(page, f"#findings article:nth-child({index + 1}) >> text=See the figures")
        marked_row = page.locator("tr.open")
        assert sorted(marked_row.locator("a.product").all_text_contents()) == names
        assert marked_row.locator("[data-column=count]").text_content() == count
        assert marked_row.locator(":focus").count() == 1 and 0 <= marked_row.bounding_box()["y"] < 800
    assert len(used_labels) == len(set(used_labels))


def test_report_above_limit_keeps_top_rows_by_each_metric(open_report, rules):
    page = open_report(rules, limit=300)
    notice = re.search(r"holds 300 of the ([\d,]+) rules: at least the best (\d+) by", page.inner_text("#truncation"))
    assert parse_number(notice[1]) == len(rules) and int(notice[2]) >= 300 // 9 and get_match_count(page) == 300
    embedded_rules = [[json.loads(row["antecedent"]), json.loads(row["consequent"])] for row in download_csv(page)]
    for column in ("support", "confidence", "lift", "leverage", "conviction", "value"):
        top_rules = query_rules(rules, order=f"{column} DESC")[: int(notice[2])]
        assert all([row["antecedent"], row["consequent"]] in embedded_rules for row in top_rules)


LABELLED = {"item": "product", "labels": "name"}
OTHER_RESULTS = {
    "bundles": lambda con: mine_lines(con, sqlmine.discover, **LABELLED),
    "companions": lambda con: mine_lines(con, sqlmine.companions, **LABELLED, top=3),
    "recommender": lambda con: mine_lines(con, sqlmine.recommender, **LABELLED),
    "recount": lambda con: mine_lines(con, **LABELLED, min_support=0.02, where="store = 'harbor'").recount(
        where="order_id < 60"
    ),
    "comparison": lambda con: mine_lines(con, **LABELLED, min_support=0.03, per="store").compare(),
    "sequential": lambda con: sqlmine.sequential_rules(
        "(SELECT *, order_id % 300 AS who FROM lines)", con, customer="who", time="day", min_support=0.05,
        min_confidence=0.2, repeats=True, **LABELLED,
    ),
}  # fmt: skip


@pytest.mark.parametrize("kind", OTHER_RESULTS)
def test_report_shows_labels_for_every_result_kind(open_report, con, kind):
    result = OTHER_RESULTS[kind](con)
    page = open_report(result, 390)
    assert page.locator("#findings article").count() > 0
    set_filters(page, search="milk", sort="count")
    sides = [name for name in result.to_arrow().column_names if name.endswith("_label")]
    expected = []
    for row in result.to_arrow().to_pylist():
        names = [row[side] if isinstance(row[side], list) else [row[side]] for side in sides]
        if names[0] != [None] and any(f"{PREFIX}milk" in side for side in names):
            expected.append((names, row["count"]))
    rows = [(row["sides"], parse_number(row["count"])) for row in get_table_rows(page)]
    assert get_match_count(page) == len(expected) and all(row in expected for row in rows)
    assert rows[0][1] == max(count for _, count in expected)
    result.plot().to_dict()


VISIT_COLUMNS = {"item": "item", "customer": "customer", "time": "time"}
ALL_RESULTS = OTHER_RESULTS | {
    "rules": lambda con: mine_lines(con, min_support=0.02, value="quantity * price", measures=["jaccard", "cosine"]),
    "itemsets": lambda con: mine_lines(con, sqlmine.frequent_itemsets, min_support=0.02),
    "grouped": lambda con: mine_lines(con, min_support=0.03, per="store"),
    "itemset_recount": lambda con: mine_lines(con, sqlmine.frequent_itemsets, min_support=0.05, per="store").recount(
        where="order_id < 60"
    ),
    "filtered": lambda con: mine_lines(con, min_support=0.02).head(20),
    "substitutes": lambda con: sqlmine.substitutes(
        generate_visits(), tid=["customer", "time"], item="item", customer="customer"
    ),
    "next_baskets": lambda con: sqlmine.recommender(generate_visits(), **VISIT_COLUMNS).recommend_next_basket(top=3),
}


@pytest.mark.parametrize("kind", ALL_RESULTS)
def test_nothing_overflows_after_resizing_filtering_or_expanding_a_row(open_report, con, kind):
    page = open_report(ALL_RESULTS[kind](con))
    assert_no_overflow(page)
    # In ascending order, a recount's first rows have a count of 0 and NULL metrics.
    set_filters(page, direction="ascending")
    for width in (390, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        # The resize event fires before the next animation frame.
        page.evaluate("new Promise(requestAnimationFrame)")
        page.click("tr.row button")
        assert_no_overflow(page)
        if width == 390:
            select_product(page, "search", page.text_content("#view a.product"))
            assert_no_overflow(page)


def test_evaluation_page_does_not_overflow(browser, history_model, tmp_path):
    history_model.evaluate_next_basket(generate_visits(seed=1), top=3).report(tmp_path / "report.html")
    with browser.new_page() as page:
        page.goto((tmp_path / "report.html").as_uri())
        for width in (1280, 390):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate(FIND_OVERFLOW_SCRIPT) == []


def test_keyboard_focus_is_restored_after_rendering(open_report, rules):
    page = open_report(rules)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.locator("#view:focus").count() == 1
    page.focus("th >> text=Confidence")
    for direction in ("DESC", "ASC"):
        page.keyboard.press("Enter")
        assert_rows_match(get_table_rows(page), query_rules(rules, order=f"confidence {direction}")[:15])
    page.focus("tr.row button")
    for details in (1, 0):
        page.keyboard.press("Enter")
        assert page.locator("tr.detail").count() == details
    page.focus("#next")
    page.keyboard.press("Enter")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    assert page.locator("#previous:focus").count() == 1 and page.inner_text("#shown").startswith("1 to 15")
    select_product(page, "if_search", "pasta")
    assert page.locator("[name=if_search]:focus").count() == 1
    page.press("#active-filters .filter", "Enter")
    assert page.locator("#view:focus").count() == 1


def test_charts_follow_the_colour_scheme(open_report, rules):
    page = open_report(rules)
    label = wait_for_charts(page).locator("#scatter .role-axis-label text").first
    for scheme, is_text_lighter in (("light", False), ("dark", True)):
        page.emulate_media(color_scheme=scheme)
        colours = label.evaluate(
            "e => [getComputedStyle(e).fill, getComputedStyle(e.closest('.card')).backgroundColor]"
        )
        text, card = (sum(map(int, re.findall(r"\d+", colour))) for colour in colours)
        assert (text > card) == is_text_lighter and abs(text - card) > 400


def test_report_and_download_escape_markup_and_formulas_in_labels(open_report):
    labels = ["=1+1", MARKUP_LABEL, "__proto__", "constructor", "{{ 7 * 7 }}"]
    lines = duckdb.sql("SELECT 1 AS tid, '@group' AS \"=per\", unnest($labels) AS item", params={"labels": labels})
    page = open_report(sqlmine.association_rules(lines.to_arrow_table(), min_count=1, max_length=2, per="=per"))
    wait_for_charts(page)
    assert set(page.locator("td.side a").all_text_contents()) == set(labels)
    assert page.title() == "What is bought together" and page.locator("img").count() == 0
    rows = download_csv(page)
    assert rows[0]["'=per"] == "'@group" and {json.loads(row["antecedent"])[0] for row in rows} == set(labels)
    assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "@"))]


def test_report_of_empty_result_shows_its_parameters(open_report, con):
    page = open_report(mine_lines(con, min_support=0.5))
    assert page.inner_text("#status").startswith("0 rules") and "min_support" in page.inner_text("#run")


def test_substitutes_page_describes_shared_customers_and_no_rules(open_report):
    substitutes = sqlmine.substitutes(generate_visits(), tid=["customer", "time"], item="item", customer="customer")
    page = open_report(substitutes, 390)
    rows = substitutes.to_arrow().to_pylist()
    best = max(rows, key=lambda row: row["score"])
    assert f"{best['customers']} customers bought both" in page.inner_text("#findings article")
    click_link(page, f"#view a.product >> text='{best['item']}'")
    listed = [row["sides"][1][0] for row in get_table_rows(page)]
    assert listed == [row["substitute"] for row in rows if row["item"] == best["item"]]
    wait_for_charts(page)
    assert not re.search(r"undefined|NaN|null|\brule|goes with", page.text_content("main"))
    assert page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.fixture(scope="module")
def history_model():
    return sqlmine.recommender(generate_visits(), item="item", customer="customer", time="time")


def test_next_baskets_page_filters_by_customer(open_report, history_model):
    baskets = history_model.recommend_next_basket(top=3)
    page, rows = open_report(baskets), baskets.to_arrow().to_pylist()
    card = page.locator("#findings article").first
    list_count = sum(row["item"] == card.locator("a.product").inner_text() for row in rows)
    assert f"is on {list_count} of the {len(rows) // 3} lists" in card.inner_text()
    set_filters(page, customer=str(FIRST_CUSTOMER + 7))
    expected = [row["item"] for row in rows if row["customer"] == FIRST_CUSTOMER + 7]
    assert [row["sides"][0][0] for row in get_table_rows(page)] == expected
    assert get_active_filters(page) == [f"Customer: {FIRST_CUSTOMER + 7}"]
    for selector in ("tr.row button", "#view a.product"):
        click_link(page, selector)
        assert not re.search("undefined|NaN|null|false", page.inner_text("main"))
    assert get_match_count(page) == sum(row["item"] == expected[0] for row in rows)
    assert "holds 30 of the" in open_report(baskets, limit=30).inner_text("#truncation")


def test_recommender_page_has_no_customers(open_report, history_model):
    page = open_report(history_model)
    payload = page.evaluate("import('page/data.js').then(({ data }) => data)")
    assert "customer" not in [metric["name"] for metric in payload["metrics"]]
    assert payload["length"] == sum(name is not None for name in history_model.to_arrow()["antecedent"].to_pylist())
    assert str(FIRST_CUSTOMER)[:-3] not in json.dumps(payload) + page.text_content("header") + page.text_content("main")
    assert payload["length"] > 0 and "followed by" not in page.text_content("main")


def test_next_basket_evaluation_page_shows_each_rate(history_model, tmp_path):
    evaluation = history_model.evaluate_next_basket(generate_visits(seed=1), top=3)
    evaluation.report(tmp_path / "report.html")
    (row,) = evaluation.to_arrow().to_pylist()
    expected = [f"{row[name]:.1%}" for name in ("recall", "own_history_recall", "best_seller_recall", "hit_rate")]
    assert re.findall(r'"headline">(.*?)<', (tmp_path / "report.html").read_text()) == expected
    assert all(rate in repr(evaluation) and rate in evaluation._repr_html_() for rate in expected)
    assert "a list of 3 from" in repr(evaluation)


def test_visit_order_page_and_display_name_the_random_order(open_report):
    rules = sqlmine.sequential_rules(generate_visits(), item="item", customer="customer", time="time")
    page = open_report(rules)
    page.click("tr.row button")
    assert "in a random order" in page.inner_text(".detail .sentence") and "in a random order" in rules._repr_html_()
    assert page.inner_text("#significance") in rules.summary
    assert "basket" not in page.text_content("#glossary")


def test_excess_value_is_the_first_finding_and_the_sort_order(open_report, con):
    rules = mine_lines(con, min_support=0.02, value="quantity * price", adjust="basket_size", by="excess_value", top=20)
    page, expected = open_report(rules), int(max(rules.to_arrow()["excess_value"].to_pylist()))
    assert int(parse_number(get_table_rows(page)[0]["excess_value"])) == expected
    assert "in excess value" in page.inner_text("#findings article")
