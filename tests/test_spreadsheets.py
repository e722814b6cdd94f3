"""Workbooks, read back by two independent readers, and CSV without formula escapes."""

import csv
import datetime
import json
import sys
import tempfile

import openpyxl
import pyarrow as pa
import pytest
from click.testing import CliRunner
from conftest import ROOT
from python_calamine import CalamineWorkbook

import sqlmine
from sqlmine.cli import cli
from sqlmine.results import workbook

pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")
SHOP = {"source": ROOT / "datasets" / "shop.csv", "tid": "order_id", "item": "product"}
ITEMS = [
    "=1+1",
    "-10% coupon",
    "@a",
    "{=A1}",
    "a;=b",
    "007",
    "https://example.com",
    "<r>a</r>",
    "a\x01\r\nb",
    "_x0041_",
]


def read_sheet(path, name="Rows"):
    header, *rows = CalamineWorkbook.from_path(path).get_sheet_by_name(name).to_python()
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.mark.parametrize("engine", ["duck", "postgres", "spark"])
def test_workbook_rows_equal_result_rows(engine, request, tmp_path):
    db = request.getfixturevalue(engine)
    table = db.create_table([(1, "a"), (1, "b, c"), (1, "d"), (2, "a"), (2, "d"), (3, "d")])
    with sqlmine.frequent_itemsets(table, db.con, min_count=1, max_length=2) as result:
        result.write(tmp_path / "r.xlsx")
        expected_rows = result.to_arrow().to_pylist()
    for row, expected in zip(read_sheet(tmp_path / "r.xlsx"), expected_rows, strict=True):
        itemset = ", ".join(expected["itemset"]).replace("b, c", '"b, c"')
        assert row == pytest.approx(expected | {"itemset": itemset})


def test_workbook_text_is_unchanged_and_never_a_formula(tmp_path):
    source = pa.table({"tid": range(len(ITEMS)), "item": ITEMS, "=group": ITEMS})
    sqlmine.frequent_itemsets(source, per="=group", min_count=1).write(tmp_path / "r.xlsx")
    rows = read_sheet(tmp_path / "r.xlsx")
    assert sorted(row["=group"] for row in rows) == sorted(row["itemset"] for row in rows) == sorted(ITEMS)
    cells = [cell for sheet in openpyxl.load_workbook(tmp_path / "r.xlsx") for row in sheet for cell in row]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None), ("n", None)}


def test_workbook_has_number_formats_summary_and_parameters(tmp_path):
    rules = sqlmine.association_rules(**SHOP, min_count=30, where="product <> 'jam'", max_p=0.01)
    rules.write(tmp_path / "r.XLSX")
    header, first_row, *_ = openpyxl.load_workbook(tmp_path / "r.XLSX")["Rows"]
    formats = {name.value: cell.number_format for name, cell in zip(header, first_row, strict=True)}
    expected = {"count": "#,##0", "support": "0.00%", "confidence": "0.0%", "lift": "#,##0.000", "p_value": "0.00E+00"}
    assert expected.items() <= formats.items()
    entries = [(row["name"], row["value"]) for row in read_sheet(tmp_path / "r.XLSX", "Summary")]
    assert [value for name, value in entries if name == "summary"] == rules.summary.splitlines()
    assert {("where", "product <> 'jam'"), ("min_count", "30")} <= set(entries)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (10**15 - 1, 10**15 - 1),
        (10**17 + 1, "100000000000000001"),
        (True, True),
        (float("inf"), "inf"),
        (datetime.date(2026, 3, 1), datetime.date(2026, 3, 1)),
        (datetime.date(1850, 3, 1), "1850-03-01"),
        (datetime.datetime(2026, 3, 1, 12, 30), datetime.datetime(2026, 3, 1, 12, 30)),
    ],
)
def test_workbook_preserves_group_value(value, expected, tmp_path):
    source = pa.table({"tid": [1], "item": ["a"], "shop": [value]})
    sqlmine.frequent_itemsets(source, per="shop", min_count=1).write(tmp_path / "r.xlsx")
    assert read_sheet(tmp_path / "r.xlsx")[0]["shop"] == expected


def test_workbook_has_label_columns_after_item_columns(tmp_path):
    source = pa.table({"tid": [1, 1], "item": [7, 8], "name": ["tea", "jam"]})
    sqlmine.association_rules(source, labels="name", min_count=1).write(tmp_path / "r.xlsx")
    assert list(read_sheet(tmp_path / "r.xlsx")[0].values())[:6] == ["7", "8", "tea", "jam", "tea → jam", 1]


def test_workbook_of_empty_result_has_header(tmp_path):
    rules = sqlmine.association_rules([["a"], ["b"]], min_count=1)
    rules.write(tmp_path / "r.xlsx")
    assert list(openpyxl.load_workbook(tmp_path / "r.xlsx")["Rows"].values) == [tuple(rules.to_arrow().column_names)]


@pytest.mark.parametrize(
    ("baskets", "message"),
    [
        ([["a"], ["b"], ["c"], ["d"]], "has 4 rows, and an .xlsx sheet holds 3"),
        ([["a" * 16_383, "b" * 16_383]], "column 'itemset' has 32,768 characters"),
        ([["😀" * 16_384]], "has 32,768 characters"),
    ],
    ids=["rows", "joined_list", "surrogate_pairs"],
)
def test_workbook_above_limit_raises_and_keeps_existing_file(baskets, message, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_ROW_COUNT", 3)
    path, items = tmp_path / "r.xlsx", ["a" * 32_767, "b", "c"]
    sqlmine.frequent_itemsets([[item] for item in items], min_count=1).write(path)
    with pytest.raises(sqlmine.InputError, match=message):
        sqlmine.frequent_itemsets(baskets, min_count=1).write(path)
    assert [row["itemset"] for row in read_sheet(path)] == items
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("cell", ["repeat('a', 40000)", "{'name': repeat('a', 40000)}", "encode(repeat('a', 40000))"])
def test_long_cell_of_any_type_raises(cell, duck, tmp_path):
    duck.run_sql("SET arrow_large_buffer_size = true")
    result = sqlmine.frequent_itemsets(
        f"SELECT 1 AS tid, 'a' AS item, {cell} AS shop", duck.con, per="shop", min_count=1
    )
    with pytest.raises(sqlmine.InputError, match="column 'shop' has 40,0"):
        result.write(tmp_path / "r.xlsx")


def test_interrupted_workbook_leaves_no_file(tmp_path, monkeypatch):
    def raise_interrupt(*_):
        raise KeyboardInterrupt

    result = sqlmine.frequent_itemsets([["a"]], min_count=1)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(workbook, "_write_table", raise_interrupt)
    with pytest.raises(KeyboardInterrupt):
        result.write(tmp_path / "r.xlsx")
    assert list(tmp_path.iterdir()) == []


def test_workbook_without_extra_fails_before_source_is_read(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "xlsxwriter", None)
    outcome = CliRunner().invoke(cli, ["rules", "missing.csv", "--output", str(tmp_path / "r.xlsx")])
    assert "pip install 'sqlmine[excel]'" in str(outcome.exception)


def test_csv_without_escape_formulas_is_unchanged(tmp_path):
    source = pa.table({"tid": range(len(ITEMS)), "item": ITEMS, "=group": ITEMS})
    sqlmine.frequent_itemsets(source, per="=group", min_count=1).write(tmp_path / "r.csv", escape_formulas=False)
    with (tmp_path / "r.csv").open(newline="") as file:
        rows = [(row["=group"], json.loads(row["itemset"])) for row in csv.DictReader(file)]
    assert sorted(rows) == sorted((item, [item]) for item in ITEMS)


@pytest.mark.parametrize(("flags", "expected"), [([], "'-10% coupon"), (["--no-escape-formulas"], "-10% coupon")])
def test_cli_escape_formulas_applies_to_file_and_stdout(flags, expected, tmp_path):
    source, path = "SELECT 1 AS tid, 'a' AS item, '-10% coupon' AS offer", tmp_path / "r.csv"
    arguments = ["itemsets", source, "--per", "offer", "--min-count", "1", "--format", "csv", "-o", str(path), *flags]
    stdout = CliRunner().invoke(cli, arguments, catch_exceptions=False).stdout
    assert stdout == path.read_text()
    assert next(csv.DictReader(stdout.splitlines()))["offer"] == expected
