"""Text displays, notebook tables and charts."""

import base64
import gzip
import html
import json
import re

import pyarrow as pa
import pytest
from conftest import ROOT
from oracle import flatten_baskets

import sqlmine
from sqlmine.mining.level import Pass
from sqlmine.visualization import charts

PLOT_KINDS = ["scatter", "graph", "matrix", "items", "passes"]


def mine_shop(mining_function=sqlmine.association_rules, **options):
    return mining_function(ROOT / "datasets" / "shop.csv", tid="order_id", item="product", min_support=0.02, **options)


def test_repr_html_fetches_only_the_displayed_rows():
    rules = mine_shop()
    page = rules._repr_html_()
    assert page.count("<tr>") == 21 and "{diapers} → {wipes}" in page and ">13.2<" in page
    assert "and 120 more" in page and "140 rules from 4,000 baskets" in page
    assert "LIMIT 20" in rules.statements[-1]


@pytest.mark.parametrize("kind", PLOT_KINDS)
def test_plot_has_tooltips_and_saves_as_svg(kind, tmp_path):
    chart = mine_shop(per="store").plot(kind)
    assert "tooltip" in chart.to_json()
    chart.save(tmp_path / "chart.svg")
    assert chart.to_dict()["title"]["text"].endswith("?")
    assert chart.to_dict()["title"]["subtitle"] in (tmp_path / "chart.svg").read_text()


def test_scatter_subtitle_describes_the_sample_above_limit():
    spec = mine_shop().plot("scatter", limit=40).to_dict()
    (points,) = spec["datasets"].values()
    assert 30 <= len(points) <= 40
    assert spec["title"]["subtitle"] == f"The first 20 by lift and a sample of {len(points) - 20}, of 140 rules"


def test_plot_supports_itemsets_and_empty_results(tmp_path):
    itemsets = mine_shop(sqlmine.frequent_itemsets)
    (bars,) = itemsets.plot("items", limit=1).to_dict()["datasets"].values()
    first_row = itemsets.to_arrow().to_pylist()[0]
    assert bars == [{"item": first_row["itemset"][0], "total": first_row["count"], "unit": "baskets", "group": ""}]
    with pytest.raises(sqlmine.InputError, match="no plot 'matrix' of itemsets"):
        itemsets.plot("matrix")
    for kind in PLOT_KINDS:
        mine_shop(min_confidence=1).plot(kind).save(tmp_path / "empty.svg")


def test_displays_replace_item_codes_with_labels():
    names = {1: "Tea, green", 2: "Milk"}
    rules = sqlmine.association_rules([[1, 2], [1]], min_count=1, labels=names)
    assert (
        "Tea, green → Milk" in repr(rules)
        and "Tea, green → Milk" in rules._repr_html_()
        and "_label" not in repr(rules)
    )
    assert {bar["item"] for bar in get_chart_rows(rules.plot("items"))} == set(names.values())
    assert '{Milk, "Tea, green"}' in repr(sqlmine.frequent_itemsets([list(names.values())], min_count=1))


def test_summary_names_the_commonest_items_by_label(db):
    table = db.create_table(flatten_baskets([[1, 2], [1, 2, 3], [1]]))
    # The name of item 1 is the code of item 2, which detects a second lookup.
    with (
        sqlmine.frequent_itemsets(table, db.con, min_count=2, labels={1: "2", 2: "Bob's tea"}) as itemsets,
        itemsets.rules() as rules,
        itemsets.recount() as recount,
    ):
        for result in (itemsets, rules, recount):
            assert "Commonest items: '2', \"Bob's tea\", '3'." in result.summary


def test_plots_of_a_comparison_name_groups_and_omit_zero_counts(tmp_path):
    rows = [("east", tid, item) for tid in (1, 2) for item in "ab"] + [("west", 3, "a"), ("west", 3, "c")]
    lines = pa.Table.from_pylist([dict(zip(("store", "tid", "item"), row, strict=True)) for row in rows])
    comparison = sqlmine.association_rules(lines, min_count=1, per="store").compare()
    for kind in ("graph", "matrix"):
        assert sorted(row["count"] for row in get_chart_rows(comparison.plot(kind))) == [1, 1, 2, 2]
    for kind in ("graph", "matrix", "scatter"):
        comparison.plot(kind).save(tmp_path / "chart.svg")
        assert set(re.findall(r">(east|west):?</t", (tmp_path / "chart.svg").read_text())) == {"east", "west"}
    bars = [(bar["group"], bar["item"], bar["total"]) for bar in get_chart_rows(comparison.plot("items"))]
    assert bars == [("", "a", 4), ("", "b", 2), ("", "c", 2)]


@pytest.mark.parametrize("width", [50, 100])
def test_bundles_repr_wraps_explanations_to_terminal_width(width, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(width))
    bundles = sqlmine.discover(ROOT / "datasets" / "shop.csv", tid="order_id", item="product")
    lines = repr(bundles).removesuffix(bundles.summary).splitlines()
    assert max(map(len, lines)) <= width and lines[0].startswith("1. {")
    for explanation in bundles.to_arrow()["why"].to_pylist():
        assert explanation in " ".join(map(str.strip, lines)) and html.escape(explanation) in bundles._repr_html_()


def get_chart_rows(chart):
    (rows,) = chart.to_dict()["datasets"].values()
    return rows


def test_items_plot_counts_items_per_group():
    itemsets = mine_shop(sqlmine.frequent_itemsets, per="store")
    singleton_query = f"SELECT store, itemset[1], count FROM {itemsets.name} WHERE length = 1"
    expected = (
        f"{singleton_query} QUALIFY row_number() OVER (PARTITION BY store ORDER BY count DESC) <= 4 ORDER BY 1, 3 DESC"
    )
    bars = [(bar["group"], bar["item"], bar["total"]) for bar in get_chart_rows(itemsets.plot("items", limit=12))]
    assert bars == itemsets.con.sql(expected).fetchall()


@pytest.mark.parametrize("kind", ["graph", "matrix"])
def test_plot_does_not_truncate_long_labels(kind, tmp_path):
    names = [f"A VERY LONG NAME THAT DIFFERS FROM THE OTHERS ONLY AT ITS END {n}" for n in range(3)]
    sqlmine.association_rules([names], min_count=1).plot(kind).save(tmp_path / "chart.svg")
    rendered_labels = re.findall(r">(A VERY[^<]*?)(?: \+)?</t", (tmp_path / "chart.svg").read_text())
    assert set(rendered_labels) == set(names)


def test_colour_scale_spans_the_full_lift_range_in_every_plot():
    rules = mine_shop()
    lifts = rules.to_arrow()["lift"].to_pylist()
    for kind in ("scatter", "graph", "matrix"):
        domains = re.findall(r'"domain": \[([\d.]+), ([\d.]+)]', json.dumps(rules.plot(kind, limit=5).to_dict()))
        assert {(float(low), float(high)) for low, high in domains} == {(min(lifts), max(lifts))}


def test_passes_chart_describes_itemsets_that_were_not_candidates():
    chart = charts.build_passes_chart(
        [Pass(3, "", candidates=520, frequent=455), Pass(4, "", candidates=237, frequent=725)]
    )
    texts = ["Length 3: 455 frequent, of 520 candidates", "Length 4: 725 frequent; only 237 needed counting"]
    assert [bar["text"] for bar in get_chart_rows(chart)] == texts


def test_plot_and_report_return_expected_rows_on_every_engine(db, tmp_path):
    with sqlmine.association_rules(
        db.create_table(flatten_baskets([[1, 2], [1], [1, 3], [3, 1]])), db.con, min_count=1
    ) as rules:
        rules.report(tmp_path / "r.html", limit=2)
        assert len(rules.to_mlxtend()) == 3 and len(get_chart_rows(rules.plot("scatter", limit=2))) <= 2
        assert [(bar["item"], bar["total"]) for bar in get_chart_rows(rules.plot("items"))] == [
            ("1", 3),
            ("3", 2),
            ("2", 1),
        ]
    payload = re.search(r'"application/gzip">([^<]*)', (tmp_path / "r.html").read_text(encoding="utf-8"))[1]
    data = json.loads(gzip.decompress(base64.b64decode(payload)))
    sides = [[data["items"]["codes"][data["sets"][code][0]] for code in side["codes"]] for side in data["sides"]]
    assert list(zip(*sides, strict=True)) == [(1, 3), (2, 1)]
