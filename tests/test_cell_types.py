"""Numbers and dates in text files are parsed if unambiguous, and raise InputError otherwise."""

import datetime
import json

import pytest

import sqlmine


def mine_cells(tmp_path, cells, separator=",", **options):
    """Mine a CSV file with one transaction per cell of the column x, whose item is the cell's index."""
    rows = [("tid", "item", "x"), *((n, n, f'"{cell}"') for n, cell in enumerate(cells)), ("Total", "", "all")]
    (path := tmp_path / "a.csv").write_text("".join(separator.join(map(str, row)) + "\n" for row in rows))
    itemsets = sqlmine.frequent_itemsets(path, min_count=1, **options).to_arrow().to_pylist()
    return sorted(itemsets, key=lambda row: row["itemset"])


def filter_cells(tmp_path, cells, where):
    return [cells[int(row["itemset"][0])] for row in mine_cells(tmp_path, cells, where=where)]


@pytest.mark.parametrize(
    "date_format",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y"),
        *("%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S+01:00", "%m/%d/%Y %H:%M", "%d/%m/%Y %I:%M:%S %p"),
    ],
)
def test_where_on_text_dates_compares_as_dates(tmp_path, date_format):
    days = [(2025, 12, 30), (2026, 1, 13), (2026, 1, 14), (2026, 2, 2)]
    cells = [datetime.datetime(*day, 15).strftime(date_format) for day in days]
    assert filter_cells(tmp_path, cells, "x >= '2026-01-14'") == cells[2:]


@pytest.mark.parametrize(
    ("cells", "separator", "values"),
    [
        (["1,20", "-2,5", "3"], ";", [1.2, -2.5, 3]),
        (["1,20"], ",", [1.2]),
        (["$1.20", "-$2"], ",", [1.2, -2]),
        (["1.234,50", "1.234"], ";", [1234.5, 1234]),
        (["1,234.50", "1,234"], ";", [1234.5, 1234]),
        (["1 234,5", "1\u00a0000"], ",", [1234.5, 1000]),
        (["7"] * 1500 + ["0,5"], ";", [7] * 1500 + [0.5]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_value_in_local_notation_parses_as_number(tmp_path, cells, separator, values):
    assert sorted(row["value"] for row in mine_cells(tmp_path, cells, separator, value="x")) == sorted(values)


@pytest.mark.parametrize(
    ("cells", "options", "cell"),
    [
        (["01/02/2026", "03/04/2026"], {"where": "x >= '2026-01-14'"}, "01/02/2026"),
        (["01/02/2026"], {"where": "CAST(x AS DATE) > DATE '2026-01-14'"}, "01/02/2026"),
        (["14/01/26"], {"where": "x >= '2026-01-14'"}, "14/01/26"),
        (["46036"], {"where": "x >= '2026-01-14'"}, "46036"),
        (["2026-01-14", "soon"], {"where": "x BETWEEN '2026-01-01' AND '2026-02-01'"}, "soon"),
        (["13/01/2026", "01/13/2026"], {"where": "x = '2026-01-13'"}, "01/13/2026"),
        (["1", "N/A", "2"], {"where": "x > 0"}, "N/A"),
        (["1", "N/A", "2"], {"where": "x > '0'"}, "N/A"),
        (["1"] * 1500 + ["N/A"], {"value": "x * 2"}, "N/A"),
        (["1.250"], {"value": "x"}, "1.250"),
        (["$1.20", "$1", "2 €"], {"value": "2 * x"}, "2 €"),
        (["1,234"], {"value": "x"}, "1,234"),
        (["1.234"], {"value": "x", "separator": ";"}, "1.234"),
        (["1", "old", "2"], {"attributes": "x", "bins": {"x": 2}}, "old"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_ambiguous_or_invalid_cell_raises_input_error_naming_column_and_cell(tmp_path, cells, options, cell):
    with pytest.raises(sqlmine.InputError, match=f"^The column 'x' holds '{cell}'"):
        mine_cells(tmp_path, cells, **options)


@pytest.mark.parametrize(
    ("cells", "where", "expected_indexes"),
    [
        (["02.01.2026", "01.02.2026"], "month(x) = 2", [1]),
        (["02/01/2026", "01/02/2026"], "month(strptime(x, '%d/%m/%Y')) = 2", [1]),
        (["1,50", "NaN", "0,5"], "TRY_CAST(x AS DOUBLE) > 1", [0]),
        (["1,50", "0,5"], "replace(x, ',', '.')::DOUBLE > 1", [0]),
        (["5", "N/A", "1"], "CASE WHEN x <> 'N/A' THEN x::INT > 2 END", [0]),
        (["536", "C536", "537"], "x NOT LIKE 'C%' AND x <> '537'", [0]),
        (["536", "637"], "x LIKE '5%' AND x > 100 AND x <> 'POST'", [0]),
        (["01234", "10115"], "x >= '10000'", [1]),
        (["501", "mug", "7"], "x >= 'a'", [1]),
        (["2026-01-14", "2026-02-01"], "left(x, 7) = '2026-02' AND x + 1 > '2026-01-01'", [1]),
        (["13/01/2026", "14/01/2026"], "x > '2026-01-13 10:00'", [1]),
        (["13/01/2026", "13/01/2026 11:00"], "x > '2026-01-13 10:00'", [1]),
        (["2026-01", "2026-02"], "x > '2026-01'", [1]),
        (["TRUE", "false"], "x", [0]),
        (["", "3"], "coalesce(x, 0) < 1 OR x IS NULL", [0]),
        (["1", "2"], "x IN (SELECT x FROM range(2) AS r(x))", [0]),
    ],
)
def test_where_converts_each_column_use_to_its_operand_type(tmp_path, cells, where, expected_indexes):
    assert filter_cells(tmp_path, cells, where) == [cells[n] for n in expected_indexes]


def test_csv_with_local_dates_and_prices_parses_both(tmp_path):
    lines = [
        f"{n};{day};{goods}" for n, day in enumerate(["13.01.2026", "02.02.2026"]) for goods in ("a;1,20", "b;2,50")
    ]
    (path := tmp_path / "a.csv").write_text("\n".join(["order;day;goods;price", *lines]))
    result = sqlmine.frequent_itemsets(path, tid="order", item="goods", where="day >= '2026-02-01'", value="price")
    assert [(row["count"], row["value"]) for row in result.to_arrow().to_pylist()] == [(1, pytest.approx(3.7))]


def test_json_with_ambiguous_date_raises_input_error(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text(json.dumps({"tid": 1, "item": "a", "x": "01-02-2026"}))
    with pytest.raises(sqlmine.InputError, match="two ways"):
        sqlmine.frequent_itemsets(path, where="x > '2026-01-14'")
