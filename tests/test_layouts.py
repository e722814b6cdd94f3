"""The same baskets in every layout and form give the same result."""

import csv
import datetime
import decimal
import gzip
import io
import json
import random
import uuid

import numpy as np
import oracle
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from mlxtend.preprocessing import TransactionEncoder
from oracle import flatten_baskets, generate_random_baskets, get_itemset_counts

import sqlmine

EDGE_CASE_ITEMS = ["007", "7", "NA", "null", "a,b", 'say "hi"', "café", "x;y|z", "123456789012345678"]


def generate_edge_case_baskets(seed):
    baskets = generate_random_baskets(seed, items=len(EDGE_CASE_ITEMS))
    return [[EDGE_CASE_ITEMS[int(item[1:])] for item in basket] for basket in baskets if basket]


def convert_to_layout(baskets, layout):
    """Return the header, the rows and the options for `baskets` in `layout`."""
    if layout == "long":
        return ["tid", "item"], flatten_baskets(baskets), {}
    if layout == "lists":
        return ["items"], [[basket] for basket in baskets], {}
    if layout == "baskets":
        width = max(map(len, baskets))
        rows = [basket + [None] * (width - len(basket)) for basket in baskets]
        return [f"item{n + 1}" for n in range(width)], rows, {"layout": "baskets"}
    return (
        EDGE_CASE_ITEMS,
        [[basket.count(item) for item in EDGE_CASE_ITEMS] for basket in baskets],
        {"layout": "onehot"},
    )


def build_arrow_table(header, rows):
    return pa.table(list(zip(*rows, strict=True)), names=header)


def build_source(form, header, rows, directory, rng):
    table, path = build_arrow_table(header, rows), directory / f"baskets.{form}"
    if form in ("arrow", "pandas", "polars"):
        return {"arrow": table, "pandas": pd.DataFrame(rows, columns=header), "polars": pl.from_arrow(table)}[form]
    if form == "parquet":
        pq.write_table(table, path)
    elif form == "jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in table.to_pylist()))
    elif form == "xlsx":
        pd.DataFrame(rows, columns=header).to_excel(path, index=False)
    else:
        text = io.StringIO()
        delimiter = "\t" if form == "tsv" else rng.choice(",;")
        writer = csv.writer(text, delimiter=delimiter, lineterminator=rng.choice(["\n", "\r\n"]), quoting=csv.QUOTE_ALL)
        writer.writerows([header, *rows])
        data = text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig"]))
        path.write_bytes(gzip.compress(data) if form == "csv.gz" else data)
    return path


TYPED = ["arrow", "pandas", "polars", "parquet", "jsonl"]
CASES = [
    (layout, form) for layout in ("long", "baskets", "onehot") for form in (*TYPED, "csv", "tsv", "csv.gz", "xlsx")
]


@pytest.mark.parametrize(("layout", "form"), CASES + [("lists", form) for form in TYPED])
def test_layout_in_each_source_format_matches_oracle(layout, form, tmp_path):
    for seed in range(3):
        baskets = generate_edge_case_baskets(seed)
        header, rows, options = convert_to_layout(baskets, layout)
        source = build_source(form, header, rows, tmp_path, random.Random(seed))
        with sqlmine.frequent_itemsets(source, min_count=2, **options) as result:
            assert (get_itemset_counts(result), result.n_transactions) == (
                oracle.count_frequent_itemsets(baskets, 2),
                len(baskets),
            )


@pytest.mark.parametrize("layout", ["long", "lists", "baskets", "onehot"])
def test_layout_in_database_table_matches_oracle(db, layout):
    baskets = [*generate_edge_case_baskets(1), []]
    header, rows, options = convert_to_layout(baskets, layout)
    if (db.name, layout) == ("postgres", "lists"):
        long = db.create_table(flatten_baskets(baskets))
        source = f"SELECT array_agg(item) FILTER (WHERE item IS NOT NULL) AS items FROM {long} GROUP BY tid"
    else:
        source = db.create_table(build_arrow_table(header, rows))
    with sqlmine.frequent_itemsets(source, db.con, min_count=2, max_length=2, **options) as result:
        assert get_itemset_counts(result) == oracle.compute_itemsets(baskets, min_count=2, max_length=2)
        assert result.n_transactions == len(baskets)


def test_categorical_layout_yields_column_value_items(db):
    source = db.create_table([(1, "red", 2), (2, "red", 2), (3, None, 2)], ["id", "colour", "size"])
    itemsets = get_itemset_counts(db.mine_itemsets(source, layout="categorical", tid="id", min_count=1))
    assert itemsets == {("colour=red",): 2, ("size=2",): 3, ("colour=red", "size=2"): 2}


def test_composite_tid_groups_rows_and_skips_null_keys(db):
    rows = [("a", 1, "x"), ("a", 1, "y"), ("b", 1, "x"), ("b", None, "x"), ("b", 2, None)]
    with sqlmine.frequent_itemsets(
        db.create_table(rows, ["Till", "N", "item"]), db.con, tid=["till", "n"], min_count=1
    ) as r:
        assert (get_itemset_counts(r), r.n_transactions) == ({("x",): 2, ("y",): 1, ("x", "y"): 1}, 3)
        assert "1 row with no tid, 1 with no item" in r.summary


@pytest.mark.parametrize(
    "values",
    [
        [-5, 0, 2**62],
        ["", "A", "a "],
        [-0.5, 0.1, 1e300],
        [datetime.date(2020, 1, day) for day in (1, 2, 3)],
        [datetime.datetime(2020, 1, 1, hour) for hour in (1, 2, 3)],
        [decimal.Decimal(text) for text in ("1.50", "2.25", "10.00")],
        [b"\x00", b"\x01'", b"\xff"],
    ],
    ids=lambda values: type(values[0]).__name__,
)
def test_tid_and_item_of_scalar_type_are_preserved(duck, values):
    a, b, c = values
    source = duck.create_table([(a, c), (a, b), (b, b), (b, c), (c, a)])
    assert oracle.get_rule_counts(duck.mine_rules(source, min_count=2, contains=[b])) == {
        ((b,), (c,)): (2, 2, 2),
        ((c,), (b,)): (2, 2, 2),
    }


@pytest.mark.parametrize("engine", ["duck", "postgres"])
def test_uuid_tid_and_item_are_preserved(request, engine):
    db, (a, b) = request.getfixturevalue(engine), sorted(str(uuid.UUID(int=n)) for n in (1, 2**100))
    source = (
        f"SELECT CAST(tid AS UUID) AS tid, CAST(item AS UUID) AS item FROM {db.create_table([(a, a), (a, b), (b, a)])}"
    )
    itemsets = db.mine_itemsets(source, min_count=1, min_length=2)
    assert [list(map(str, row["itemset"])) for row in itemsets] == [[a, b]]


@pytest.mark.parametrize("sparse", [False, True])
def test_mlxtend_onehot_frame_matches_oracle(sparse):
    baskets = [["a", "A"], ["a", "b"], [], ["a", "b"]]
    encoder = TransactionEncoder().fit(baskets)
    cells = encoder.transform(baskets, sparse=sparse)
    frame = pd.DataFrame(cells.toarray() if sparse else cells, columns=encoder.columns_)
    result = sqlmine.frequent_itemsets(frame.astype(pd.SparseDtype(bool)) if sparse else frame, min_count=1)
    assert (get_itemset_counts(result), result.n_transactions) == (oracle.count_frequent_itemsets(baskets), 4)


def test_onehot_frame_counts_only_positive_quantities():
    frame = pd.DataFrame({"a": [2, None, -1], "b": [0.5, 0, 3]}, index=pd.Index(["x", "y", "z"], name="invoice"))
    result = sqlmine.frequent_itemsets(frame, layout="onehot", min_count=1)
    assert get_itemset_counts(result) == {("a",): 1, ("b",): 2, ("a", "b"): 1}
    assert result.baskets(["b"]).to_arrow()["tid"].to_pylist() == ["x", "z"]


def test_nan_padded_frame_keeps_integer_items():
    result = sqlmine.frequent_itemsets(
        pd.DataFrame([[1, 2, 3], [1, None, None], [1, 2, None]]), layout="baskets", min_count=2
    )
    assert repr(get_itemset_counts(result)) == repr({(1,): 3, (1, 2): 2, (2,): 2})


@pytest.mark.parametrize(
    "source",
    [
        [{"a", "b"}, ("a", None, float("nan"), ""), frozenset()],
        {"x": ["a", "b"], "y": ["a"], "z": []},
        pd.Series([["a", "b"], ["a"], []]),
        pd.DataFrame({"item": [frozenset("ab"), frozenset("a"), None]}),
        pd.DataFrame(
            {
                "tid": [1, 1, 2, 3],
                "item": pd.Categorical(["b", "a", "a", None], ["b", "a"]),
                "x": [1, "a", 2, 3],
            }
        ),
        pl.DataFrame({"tid": [1, 1, 2, 3], "item": ["a", "b", "a", None]}).lazy(),
    ],
    ids=lambda source: type(source).__name__,
)
def test_python_object_source_yields_expected_itemsets(source):
    result = sqlmine.frequent_itemsets(source, min_count=1)
    assert (get_itemset_counts(result), result.n_transactions) == ({("a",): 2, ("b",): 1, ("a", "b"): 1}, 3)


def test_view_query_and_relation_yield_same_itemsets(duck):
    source = duck.create_table(flatten_baskets([["a", "b"], ["a"], ["c"]]))
    duck.run_sql(f"CREATE SCHEMA s; CREATE VIEW s.v AS FROM {source} WHERE tid < 2")
    expected = {("a",): 2, ("b",): 1, ("a", "b"): 1}
    for form in ("S.V", "memory.s.v", "select * from s.v;", "WITH x AS (FROM s.v) FROM x"):
        assert get_itemset_counts(duck.mine_itemsets(form, min_count=1)) == expected
    assert get_itemset_counts(duck.mine_itemsets(source, where=f"{source}.tid < 2", min_count=1)) == expected
    with sqlmine.frequent_itemsets(duck.con.table(source).filter("tid < 2"), min_count=1) as result:
        assert result.con is duck.con and get_itemset_counts(result) == expected
    assert duck.list_temp_tables() == []


def test_unqualified_table_name_follows_search_path(duck):
    for schema in ("a", "b", "main"):
        duck.run_sql(f"CREATE SCHEMA IF NOT EXISTS {schema}")
        duck.run_sql(f"CREATE TABLE {schema}.t AS SELECT 1 AS tid, '{schema}' AS item")
    for path in ("a", "b,a", "main,b", "a,b"):
        duck.run_sql(f"SET search_path = '{path}'")
        assert list(get_itemset_counts(duck.mine_itemsets("t", min_count=1))) == duck.run_sql("SELECT item FROM t")


def test_nondeterministic_source_is_read_once(duck):
    source = "SELECT n // 2 AS tid, n % 2 AS item FROM range(20000) r(n) WHERE random() < 0.5"
    with sqlmine.frequent_itemsets(source, duck.con, min_count=1) as result:
        counts = get_itemset_counts(result)
        assert counts[(0,)] + counts[(1,)] - counts[(0, 1)] == result.n_transactions


def test_list_source_with_connection_preserves_special_characters(db):
    baskets = [["a", "", "b\\'${x}"], ["a", "b\\'${x}"], []]
    assert get_itemset_counts(db.mine_itemsets(baskets, min_count=2, contains="b\\'${x}")) == {
        ("b\\'${x}",): 2,
        ("a", "b\\'${x}"): 2,
    }


def test_n_transactions_above_basket_count_scales_support():
    result = sqlmine.frequent_itemsets([["a"], ["a", "b"]], min_support=0.2, n_transactions=10)
    assert result.to_arrow().to_pylist() == [{"itemset": ["a"], "length": 1, "count": 2, "support": 0.2}]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ([[1, "1"]], {}, "mixed types"),
        ([[1], [2.5]], {}, "mixed types"),
        ([[True, 2]], {}, "mixed types"),
        (pd.DataFrame({"tid": range(5000), "item": [*range(4999), "7"]}), {}, "mixed types"),
        (["milk", "bread"], {}, "Each basket must be a list"),
        ([["a", np.array(["b", "c"])]], {}, "An item is one value"),
        ([[("a", 1)], [("b", 2)]], {}, "An item is one value"),
        ([[{"sku": "a"}]], {}, "An item is one value"),
        (5, {}, "cannot be a int"),
        ([[1], [2]], {"n_transactions": 1}, "source has 2 baskets"),
        (
            pd.DataFrame({"order": [7, 8], "sku": ["x", "y"]}),
            {},
            r"(?s)Pass tid= and item=.*order \| sku.*7 \| x",
        ),
        (pd.DataFrame({"order": [7], "sku": ["x"]}), {"tid": "ordr", "item": "sku"}, "Did you mean 'order'"),
        (pd.DataFrame({"id": ["A7"], "x": [1]}), {"layout": "onehot"}, "'id' holds 'A7'"),
    ],
)
def test_invalid_source_raises_input_error(source, options, message):
    with pytest.raises(sqlmine.InputError, match=message):
        sqlmine.frequent_itemsets(source, min_count=1, **options)


PERIODS_AND_INTERVALS = {
    "periods": pd.period_range("2026-01", periods=2, freq="M"),
    "bins": pd.cut([1, 7], [0, 5, 10]),
    "intervals": pd.interval_range(0.0, 2.0),
    "categories of periods": pd.Categorical(pd.period_range("2026", periods=2, freq="Q")),
}


@pytest.mark.parametrize("kind", PERIODS_AND_INTERVALS)
def test_pandas_periods_and_intervals_are_read_as_text(kind):
    frame = pd.DataFrame({"tid": [1, 2, 3], "item": pd.Series(PERIODS_AND_INTERVALS[kind]).reindex(range(3))})
    expected = {(str(span),): 1 for span in PERIODS_AND_INTERVALS[kind]}
    for source in (
        frame,
        frame.astype({"item": object}),
        pa.table(frame),
        [[span] for span in PERIODS_AND_INTERVALS[kind]],
    ):
        assert get_itemset_counts(sqlmine.frequent_itemsets(source, min_count=1)) == expected


def test_frame_with_unsupported_column_types_is_readable():
    lines = {"tid": [1, 2], "item": ["a", "a"]}
    half, wide = np.array([0.5, 2], "float16"), pa.array([1, 2], pa.decimal256(60, 0))
    sources = [
        pd.DataFrame({**lines, "x": half, "y": [1j, 2j], "z": [object(), {}], "w": np.array([1, 2], "longdouble")}),
        pa.table({**lines, "x": half, "y": wide, "z": pa.array([[half[0]], []], pa.list_(pa.float16()))}),
        pl.DataFrame({**lines, "x": pl.Series([2, 0], dtype=pl.Int128), "y": pl.Series([2**100, 1], dtype=pl.Int128)}),
        pl.DataFrame(
            {**lines, "x": [2, 0], "y": [object(), object()], "z": pl.Series([[1], []], dtype=pl.List(pl.Int128))}
        ),
    ]
    for source in sources:
        assert get_itemset_counts(sqlmine.frequent_itemsets(source, min_count=1, where="x > 1")) == {("a",): 1}


@pytest.mark.parametrize("engine", ["duck", "postgres"])
def test_json_typed_items_are_read_as_text(request, engine):
    db = request.getfixturevalue(engine)
    cells = db.create_table([(1, '"tea"'), (1, "7"), (2, '"tea"'), (2, "null")])
    itemsets = db.mine_itemsets(f"SELECT tid, CAST(item AS JSON) AS item FROM {cells}", min_count=1)
    assert get_itemset_counts(itemsets) == oracle.count_frequent_itemsets([["tea", "7"], ["tea"]])
