"""Identifiers and labels are never interpreted as SQL, terminal sequences, markup or formulas."""

import csv
import io
import json
import re

import pytest
from oracle import get_itemset_counts

import sqlmine

SPECIAL_IDENTIFIERS = ["select", 'a"b', "it's", "{x} $y :z ?", "a.b", "x; DROP TABLE t; --", "%s \\", "`x`"]


@pytest.mark.parametrize("engine", ["duck", "postgres"])
@pytest.mark.parametrize("name", SPECIAL_IDENTIFIERS)
def test_special_characters_in_identifiers_survive_mining_and_saving(request, engine, name):
    db = request.getfixturevalue(engine)
    rows = [(1, name, name), (1, "b", name), (2, name, name)]
    source = db.create_table(rows, [f"t{name}", f"i{name}", f"p{name}"], name=name)
    options = {"tid": f"t{name}", "item": f"i{name}", "per": f"p{name}", "contains": [name]}
    with sqlmine.association_rules(source, db.con, min_count=1, min_confidence=1, **options) as rules:
        rules.save(db.quote_name(f"saved {name}"))
    with sqlmine.load(f"saved {name}", db.con) as loaded:
        (row,) = loaded.to_arrow().to_pylist()
        assert (row[f"p{name}"], row["antecedent"], row["consequent"]) == (name, ["b"], [name])
        assert loaded.parameters["contains"] == [name]


def test_special_characters_in_column_names_are_quoted_on_spark(spark):
    frame = spark.con.createDataFrame([(1, "a"), (1, "b")], ["a.b `c`; --", "{select}"])
    assert len(spark.mine_itemsets(frame, tid="a.b `c`; --", item="{select}", min_count=1)) == 3


def test_source_columns_with_internal_names_do_not_collide(db):
    source = db.create_table([("x", 1, "a", 5, 1), ("x", 1, "b", 7, 1)], ["count", "item", "tid", "value", "tid1"])
    (row,) = db.mine_itemsets(source, tid="item", item="tid", per="count", value="value + tid1", top=1)
    assert row == {"count_": "x", "itemset": ["a", "b"], "length": 2, "count": 1, "support": 1, "value": 14}


@pytest.mark.parametrize(
    "options",
    [
        {"where": "1 = 1; DROP TABLE t"},
        {"where": "1 = 1) UNION SELECT 1, 2 --"},
        {"where": "tid > 0 ORDER BY 1"},
        {"where": "DROP TABLE t"},
        {"where": "item = 'a"},
        {"value": "1 AS x, 2"},
        {"source": "SELECT * FROM t; DROP TABLE t"},
        {"source": "SELECT * INTO u FROM t"},
        {"source": "WITH gone AS (DELETE FROM t RETURNING *) SELECT * FROM gone"},
        {"source": "DELETE FROM t RETURNING *"},
    ],
    ids=str,
)
def test_sql_argument_raises_input_error_unless_single_expression_or_select(duck, options):
    duck.create_table([(1, "a")], name="t")
    with pytest.raises(sqlmine.InputError):
        duck.mine_itemsets(**{"source": "t"} | options)
    assert duck.run_sql("SHOW TABLES") == [("t",)] and duck.run_sql("FROM t") == [(1, "a")]


def test_trailing_comment_in_where_does_not_affect_the_query(duck):
    assert (
        len(duck.mine_itemsets(duck.create_table([(1, "a"), (2, "b")]), where="tid = 1 -- */ the first", min_count=1))
        == 1
    )


def test_item_collation_does_not_change_itemsets(db):
    source = db.create_table([(1, "b"), (1, "A"), (1, "a"), (1, "B"), (2, "a")])
    collation = {"duckdb": "NOCASE", "postgres": '"und-x-icu"', "spark": "UTF8_LCASE"}[db.name]
    counts = get_itemset_counts(
        db.mine_itemsets(f"SELECT tid, item COLLATE {collation} AS item FROM {source}", min_count=1)
    )
    assert (len(counts), counts[("a",)], counts[("A", "B", "a", "b")]) == (15, 2, 1)


def test_displays_escape_control_characters_and_markup_in_labels():
    result = sqlmine.association_rules([["\x1b[2J[red]x[/red]", "<img src=x onerror=alert(1)>\u202e"]], min_count=1)
    text = repr(result).replace("\n", "")
    assert "\x1b" not in text and "\u202e" not in text and "\\x1b[2J[red]x[/red]" in text
    assert "<img" not in result._repr_html_() and "&lt;img" in result._repr_html_()


def test_write_csv_escapes_formula_prefixes(duck, tmp_path):
    source = duck.create_table([("=1+1", "@cart", "=cmd()"), ("=1+1", "@cart", "+b")], ["-group", "tid", "item"])
    rules = sqlmine.association_rules(source, duck.con, per="-group", min_count=1)
    rules.write(tmp_path / "rules.csv")
    rules.recommend(f"SELECT * FROM {source} WHERE item = '+b'").write(tmp_path / "next.csv")
    for name in ("rules.csv", "next.csv"):
        rows = list(csv.reader((tmp_path / name).read_text().splitlines()))
        assert not [cell for row in rows for cell in row if cell.startswith(tuple("=+-@"))]
    assert rows[1][:3] == ["'=1+1", "'@cart", "'=cmd()"]


@pytest.mark.parametrize(
    "text", ["\n=1", "\r+1", " =1", "\uff1d1", "\uff0b1", "\uff0d1", "\uff201", "a;=1", 'a;"=1;@b']
)
def test_write_csv_escapes_formulas_after_any_delimiter(duck, tmp_path, text):
    source = duck.create_table([(1, text, text)], ["tid", "item", f"{text}g"])
    sqlmine.frequent_itemsets(source, duck.con, per=f"{text}g", min_count=1).write(tmp_path / "out.csv")
    csv_text = (tmp_path / "out.csv").read_bytes().decode()
    assert not re.search('(^|[,;\t\r\n])[ "]*[-=+@\uff1d\uff0b\uff0d\uff20]', csv_text)
    _, (group, itemset, *_) = csv.reader(io.StringIO(csv_text, newline=""))
    assert (group.replace("'", ""), json.loads(itemset)) == (text, [text])
