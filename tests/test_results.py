"""Results as tables: their columns, exports, and files."""

import csv
import json

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from oracle import flatten_baskets, generate_random_baskets

import sqlmine

BASKETS = [["a", "b"], ["a", "b"], ["a", 'c "é"'], ["b"]]


def test_rules_have_documented_columns_types_and_order(db):
    with sqlmine.association_rules(db.create_table(flatten_baskets(BASKETS)), db.con, min_count=1) as rules:
        table = rules.to_arrow()
        assert db.run_sql(f"SELECT count(*) FROM {rules.name}") == [(len(rules),)] == [(3,)]
    assert table.column_names == [
        "antecedent", "consequent", "count", "antecedent_count", "consequent_count",
        "support", "confidence", "lift", "leverage", "conviction",
    ]  # fmt: skip
    assert table.schema.types[2:] == [pa.int64()] * 3 + [pa.float64()] * 5
    assert [list(row.values()) for row in table.to_pylist()] == [
        [['c "é"'], ["a"], 1, 1, 3, 0.25, 1.0, 4 / 3, 1 / 16, float("inf")],
        [["a"], ["b"], 2, 3, 3, 0.5, 2 / 3, 8 / 9, -1 / 16, 0.75],
        [["b"], ["a"], 2, 3, 3, 0.5, 2 / 3, 8 / 9, -1 / 16, 0.75],
    ]


def test_empty_itemsets_have_columns_and_threshold_hint(db):
    with sqlmine.frequent_itemsets(db.create_table([(1, 5), (2, 5), (3, 6)]), db.con, min_count=3) as result:
        table = result.to_arrow()
        assert "min_count=2 (min_support=0.666) would find some" in result.summary
    assert table.column_names == ["itemset", "length", "count", "support"] and len(table) == 0
    assert table.schema.field("itemset").type.value_type == pa.int64()


@pytest.mark.parametrize(
    ("source", "options", "hint"),
    [
        (BASKETS, {"min_count": 2, "min_confidence": 0.9}, "min_confidence=0.666 would"),
        (BASKETS, {"min_count": 2, "min_lift": 2}, "min_lift=0.888 would"),
        (BASKETS, {"min_count": 3}, "min_count=2 (min_support=0.5) would"),
        ([], {"min_count": 1}, "has no items"),
        ([[], []], {}, "has no items"),
        ([["a"], ["b"]], {}, "No threshold"),
    ],
)
def test_empty_rules_summary_suggests_threshold(source, options, hint):
    rules = sqlmine.association_rules(source, **options)
    assert len(rules) == 0 and hint in rules.summary and hint in repr(rules)


def test_frame_exports_return_same_rows():
    result = sqlmine.frequent_itemsets(BASKETS, min_count=2)
    expected = [["a"], ["b"], ["a", "b"]]
    assert list(map(list, result.to_pandas()["itemset"])) == expected
    assert result.to_polars()["itemset"].to_list() == pl.DataFrame(result)["itemset"].to_list() == expected
    assert pa.table(result)["itemset"].to_pylist() == expected
    with pytest.raises(duckdb.Error, match=r"by its \.name"):
        result.con.sql("SELECT count(*) FROM result").fetchall()


def test_write_round_trips_csv_parquet_and_jsonl(db, tmp_path):
    with sqlmine.association_rules(
        db.create_table(flatten_baskets(BASKETS)), db.con, min_count=1, max_length=2
    ) as rules:
        for name in ("r.csv", "r.parquet", "r.jsonl"):
            rules.write(tmp_path / name)
        rows = rules.to_arrow().to_pylist()
    assert pq.read_table(tmp_path / "r.parquet").to_pylist() == rows
    from_csv = list(csv.DictReader((tmp_path / "r.csv").read_text().splitlines()))
    assert [(json.loads(r["antecedent"]), float(r["conviction"])) for r in from_csv] == [
        (r["antecedent"], r["conviction"]) for r in rows
    ]
    assert list(map(json.loads, (tmp_path / "r.jsonl").read_text().splitlines())) == [
        rows[0] | {"conviction": None},
        *rows[1:],
    ]
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize(
    "source", ["{}/lines.csv", "{}/*.csv", "SELECT * FROM read_csv('{}/l*.csv')", "FROM '{}/lines.csv'"]
)
def test_write_to_source_file_raises_input_error(tmp_path, source):
    (tmp_path / "lines.csv").write_text("tid,item\n1,a\n")
    result = sqlmine.frequent_itemsets(source.format(tmp_path), min_count=1)
    (tmp_path / "link.csv").symlink_to(tmp_path / "lines.csv")
    for name in ("lines.csv", "link.csv"):
        with pytest.raises(sqlmine.InputError, match="is the source"):
            result.write(tmp_path / name)
    assert (tmp_path / "lines.csv").read_text() == "tid,item\n1,a\n"


def test_save_on_private_database_raises_input_error():
    with pytest.raises(sqlmine.InputError, match=r"\.write"):
        sqlmine.frequent_itemsets(BASKETS).save("x")


def test_missing_database_file_raises_and_is_not_created(tmp_path):
    with pytest.raises(sqlmine.InputError, match="no DuckDB database"):
        sqlmine.frequent_itemsets("t", tmp_path / "new.duckdb")
    assert list(tmp_path.iterdir()) == []


def test_close_of_last_result_releases_database():
    itemsets = sqlmine.frequent_itemsets(generate_random_baskets(1), min_count=2)
    rules = itemsets.rules()
    itemsets.close()
    assert len(rules.to_arrow()) == len(rules) > 0
    rules.close()
    with pytest.raises(duckdb.ConnectionException):
        rules.con.execute("SELECT 1")
    with pytest.raises(sqlmine.InputError, match="closed"):
        rules.to_arrow()
