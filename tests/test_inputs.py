"""Inputs that are easy to misread give the expected result, or an InputError whose hint gives it."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from oracle import get_itemset_counts

import sqlmine

INPUTS = Path(__file__).parent / "inputs"
NAMES, PAIR = {"tid": "order", "item": "goods"}, ("kiwi", "plum")
BASKETS, SINCE_2026 = {"layout": "baskets"}, {"where": "day >= '2026-01-01'"}
TWO_PAIRS = {("kiwi",): 2, ("plum",): 2, PAIR: 2}


def mine_input(name, **options):
    return sqlmine.frequent_itemsets(INPUTS / name, min_count=1, **options)


@pytest.mark.parametrize("name", ["clock_times.csv", "clock_times_am_pm.csv"])
def test_where_on_clock_times_compares_as_times(name):
    assert get_itemset_counts(mine_input(name, **NAMES, where="clock >= '12:00'")) == TWO_PAIRS


def test_where_on_text_dates_in_frame_or_warehouse_compares_as_dates():
    frame = pd.read_csv(INPUTS / "text_dates.csv")
    assert get_itemset_counts(sqlmine.frequent_itemsets(frame, min_count=1, **NAMES, **SINCE_2026)) == TWO_PAIRS
    with closing(sqlite3.connect(":memory:")) as con:
        frame.to_sql("sales", con)
        with sqlmine.frequent_itemsets("sales", con, min_count=1, **NAMES, **SINCE_2026) as result:
            assert get_itemset_counts(result) == TWO_PAIRS


@pytest.mark.parametrize(("name", "value", "total"), [("euro", "price", 4.2), ("dollar", "Net Sales", 1203)])
def test_value_with_currency_symbol_parses_as_number(name, value, total):
    rows = mine_input(f"{name}_prices.csv", **NAMES, value=value, min_length=2).to_arrow()
    assert rows["value"].to_pylist() == [pytest.approx(total)]


@pytest.mark.parametrize(
    ("name", "options", "hint", "change", "itemset", "count"),
    [
        (
            "two_digit_years.csv",
            NAMES | SINCE_2026 | {"tid": "client"},
            "%m/%d/%y",
            {"date_format": "%m/%d/%y"},
            ("plum",),
            2,
        ),
        ("r_write_table.txt", NAMES, "header=True", {"header": True}, PAIR, 2),
        ("spade.txt", {}, r"ignore=\['1', '2', '3'\]", {"ignore": [1, 2, 3]}, PAIR, 3),
        ("yes_no.csv", BASKETS, "layout='onehot'", {"layout": "onehot"}, PAIR, 2),
        ("gbk.csv", NAMES, "encoding=(?!.*cp1252)", {"encoding": "gbk"}, ("猕猴桃",), 2),
    ],
)
def test_ambiguous_input_raises_input_error_whose_hint_gives_expected_count(
    name, options, hint, change, itemset, count
):
    with pytest.raises(sqlmine.InputError, match=hint):
        mine_input(name, **options)
    assert get_itemset_counts(mine_input(name, **options | change))[itemset] == count


@pytest.mark.parametrize("time", [{"time": "day", "date_format": "%m/%d/%y"}, {"time": "strptime(day, '%m/%d/%y')"}])
def test_time_with_two_digit_years_parses_with_explicit_format(time):
    visits = {"source": INPUTS / "two_digit_years.csv", "customer": "client", "item": "goods", **time}
    assert sqlmine.sequential_rules(**visits).to_arrow()["count"].to_pylist() == [2]
    assert "is longer than" in sqlmine.sequential_rules(**visits, within="900 days").summary


def test_time_in_warehouse_text_column_follows_date_format():
    rows = [(1, "28/01/26", "kiwi"), (1, "02/02/26", "plum")]
    options = {"customer": "client", "time": "day", "date_format": "%d/%m/%y", "min_count": 1}
    with closing(sqlite3.connect(":memory:")) as con:
        pd.DataFrame(rows, columns=["client", "day", "item"]).to_sql("visits", con)
        with sqlmine.sequential_rules("visits", con, **options) as result:
            assert result.to_arrow()["antecedent"].to_pylist() == [["kiwi"]]


def test_data_row_resembling_comment_or_title_is_not_dropped():
    assert mine_input("item_like_comment.csv", **BASKETS).n_transactions == 4
    assert get_itemset_counts(mine_input("question_marks.csv", layout="onehot"))[PAIR] == 2
    with pytest.raises(sqlmine.InputError, match="above the header"):
        mine_input("rows_above_header.csv", **NAMES)


def test_items_with_quantities_or_padding_raise_input_error():
    with pytest.raises(sqlmine.InputError, match="item_separator=','"):
        mine_input("quantities_in_cells.csv", **NAMES)
    with pytest.raises(sqlmine.InputError, match=r"(?i)regexp_replace"):
        mine_input("quantities_in_cells.csv", **NAMES, item_separator=",")
    with pytest.raises(sqlmine.InputError, match=r"excludes=\['nan'\]"):
        sqlmine.frequent_itemsets([["kiwi", "nan", "nan"], ["kiwi", "plum", "fig"]])


def test_write_to_file_read_by_where_subquery_raises_input_error(tmp_path):
    (path := tmp_path / "keep.csv").write_text("name\nkiwi\n")
    with pytest.raises(sqlmine.InputError):
        mine_input("text_dates.csv", **NAMES, where=f"goods IN (SELECT name FROM '{path}')").write(path)


def test_directory_reads_parquet_files_of_any_name(tmp_path):
    for tid, name in enumerate(["a/000000_0", "a/B.PARQUET", "b/c.parquet.gzip"]):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        pd.DataFrame({"tid": [tid], "item": ["kiwi"]}).to_parquet(tmp_path / name)
    (tmp_path / "a/link").symlink_to(tmp_path / "b")
    assert sqlmine.frequent_itemsets(tmp_path / "a").n_transactions == 3


def test_grouped_sequential_search_raises_limit_error():
    rows = [(0, 0, day, 10 * day + item) for day in range(2) for item in range(8)]
    visits = {"source": pd.DataFrame(rows, columns=["shop", "client", "day", "item"]), "per": "shop"}
    with pytest.raises(sqlmine.LimitError, match="With per and no support threshold"):
        sqlmine.sequential_rules(**visits, customer="client", time="day", by="count", max_rows=1000)


@pytest.mark.parametrize("where", ["day >= '2026-01-01'", "price > 5", "price BETWEEN '6' AND '20'"])
def test_where_on_text_columns_of_select_compares_by_value(db, where):
    cells = "(1, 'fig', '9/14/2025', '4'), (2, 'kiwi', '10/2/2026', '10')"
    source = f"SELECT * FROM (VALUES {cells}) AS t(tid, item, day, price)"
    with sqlmine.frequent_itemsets(source, db.con, min_count=1, where=where) as result:
        assert get_itemset_counts(result) == {("kiwi",): 1}
