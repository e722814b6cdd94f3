"""`.filter`, `.head`, the `filter` command, `by` without `top`, and support thresholds in `.rules()`."""

import csv
import io
import random

import duckdb
import pyarrow as pa
import pytest
from click.testing import CliRunner
from oracle import flatten_baskets, generate_random_baskets, matches_item_filters

import sqlmine
from sqlmine.cli import cli

BASKETS = generate_random_baskets(3, baskets=60, items=6)
ORDER_LINES = pa.Table.from_pylist(
    [
        {"tid": tid, "item": int(item[1:]), "name": f"name {item[1:]}", "store": tid % 2, "customer": tid % 12}
        for tid, basket in enumerate(BASKETS)
        for item in basket
    ]
)


def get_rows(result):
    return result.to_arrow().to_pylist()


def generate_constraints(seed, is_rules):
    rng, items = random.Random(seed), [f"i{index}" for index in range(7)]
    choices = {
        "contains": rng.sample(items, rng.randint(0, 3)),
        "excludes": rng.sample(items, rng.randint(0, 2)),
        "only": rng.sample(items, 5),
        "min_count": rng.randint(2, 8),
        "min_support": rng.choice([0.07, 0.1, 0.2]),
        "min_length": rng.randint(2, 3),
        "max_length": rng.randint(3, 4),
    }
    if is_rules:
        choices |= {f"{side}_contains": rng.sample(items, 3) for side in ("antecedent", "consequent")}
        choices |= {f"{side}_only": rng.sample(items, 4) for side in ("antecedent", "consequent")}
        choices |= {"min_confidence": 0.6, "min_lift": 1.0, "max_antecedent": 2, "max_consequent": 1}
    return {name: choices[name] for name in rng.sample(sorted(choices), rng.randint(1, 3))}


@pytest.mark.parametrize("engine", ["duck", "postgres"])
@pytest.mark.parametrize("mine", [sqlmine.frequent_itemsets, sqlmine.association_rules])
def test_filter_equals_the_constraint_at_mining_time(request, engine, mine):
    db = request.getfixturevalue(engine)
    source = db.create_table(flatten_baskets(BASKETS))
    with mine(source, db.con, min_count=2) as unfiltered:
        for seed in db.get_seeds(16):
            constraints = generate_constraints(seed, mine is sqlmine.association_rules)
            arguments = {"min_count": 2} | constraints
            with mine(source, db.con, **arguments) as expected, unfiltered.filter(**constraints) as actual:
                assert get_rows(actual) == get_rows(expected), constraints
    assert db.list_temp_tables() == []


@pytest.mark.parametrize("engine", ["duck", "postgres", "spark"])
def test_filter_head_and_rules_on_each_engine(request, engine):
    db = request.getfixturevalue(engine)
    source = db.create_table([(1, "a"), (1, "b"), (2, "a"), (2, "b"), (3, "a"), (3, "c")])
    with sqlmine.frequent_itemsets(source, db.con, min_count=1, max_length=2, labels=True) as itemsets:
        with itemsets.filter("count > 1", contains="a", only=["a", "b"], max_length=2) as filtered:
            assert [row["itemset"] for row in get_rows(filtered)] == [["a"], ["a", "b"]]
            with filtered.head(1, by="length") as head:
                assert [row["itemset"] for row in get_rows(head)] == [["a", "b"]]
        with itemsets.rules(min_support=0.6) as rules:
            assert [row["count"] for row in get_rows(rules)] == [2, 2]


@pytest.mark.parametrize(
    ("mine", "arguments", "columns"),
    [
        (sqlmine.companions, {"by": "count"}, ["item", "companion"]),
        (sqlmine.recommender, {}, ["antecedent", "consequent"]),
        (sqlmine.sequential_rules, {"customer": "customer", "time": "tid", "min_count": 9}, None),
    ],
)
def test_item_constraints_on_other_kinds(mine, arguments, columns):
    result = mine(ORDER_LINES, **arguments)

    def get_items(row):
        return {row[name] for name in columns} - {None} if columns else {*row["antecedent"], *row["consequent"]}

    for constraints in ({"contains": [1, 2]}, {"excludes": [1]}, {"only": [0, 1, 2, 3]}):
        filtered = result.filter(**constraints)
        assert type(filtered) is type(result)
        assert get_rows(filtered) == [
            row for row in get_rows(result) if matches_item_filters(get_items(row), **constraints)
        ]


def test_filtered_recommender_cannot_recommend():
    with pytest.raises(sqlmine.InputError, match="filtered recommender"):
        sqlmine.recommender(BASKETS).head(3).recommend([["i1"]])


def test_constraints_on_recommendations_ignore_the_antecedent():
    recommendations = sqlmine.association_rules([["a", "b"]], min_count=1).recommend([["a"], ["b"]])
    assert [row["item"] for row in get_rows(recommendations.filter(only="b"))] == ["b"]


def test_filtered_result_outlives_its_parent_and_keeps_the_source_where(duck, tmp_path):
    source = duck.create_table(ORDER_LINES)
    with sqlmine.association_rules(source, duck.con, top=30, labels="name", where="store = 0") as rules:
        filtered = rules.filter("lift > 0 AND label <> 'secret'").head(4, by="count")
    assert "The run kept the top 30 by count." in filtered.summary
    assert "Then head(n=4, by='count') kept 4 of 30 rows." in repr(filtered)
    assert filtered.plot().to_dict()
    filtered.report(tmp_path / "report.html")
    filtered.save("filtered")
    loaded = sqlmine.load("filtered", duck.con)
    assert get_rows(loaded) == get_rows(filtered)
    assert "Then filter(where='lift > 0 AND label <> <masked>') kept 30 of 30 rows." in loaded.summary
    assert "secret" not in str(duck.run_sql("SELECT comment FROM duckdb_tables()"))
    for result in (filtered, loaded.head()):
        assert result.parameters["where"] == "store = 0"
        assert [row["count"] - row["was_count"] for row in get_rows(result.recount(where="store = 0"))] == [0] * 4
    with pytest.raises(sqlmine.InputError, match="is the source of this result"):
        loaded.head(1).save("filtered", replace=True)


def test_filtered_result_keeps_the_rows_of_an_iterator():
    with sqlmine.frequent_itemsets(iter(BASKETS), min_count=5) as itemsets:
        head = itemsets.head(1)
    (row,) = get_rows(head)
    assert len(head.baskets(row["itemset"])) == row["count"]


def test_labels_name_items(duck):
    rules = sqlmine.association_rules(ORDER_LINES, duck.con, min_count=5, labels="name")
    rules.save("labelled")
    expected = get_rows(rules.filter(contains=[1, 2], excludes=3))
    assert 0 < len(expected) < len(rules)
    for result in (rules, sqlmine.load("labelled", duck.con)):
        assert get_rows(result.filter(contains=["name 1", "2", "unknown"], excludes="name 3")) == expected


def test_compare_of_filtered_rules_keeps_the_correction():
    rows = [(tid, item, tid % 2) for tid in range(80) for item in ("a", "c", "bd"[tid % 2])]
    source = pa.table(list(zip(*rows, strict=True)), names=["tid", "item", "store"])
    rules = sqlmine.association_rules(source, min_count=5, per="store")
    expected = get_rows(rules.compare(0.01, "bonferroni").filter(contains="b"))
    assert expected and get_rows(rules.filter(contains="b").compare(0.01, "bonferroni")) == expected


def test_head_and_by_sort_best_first():
    arguments = {"min_count": 3, "max_p": 0.5, "correction": "none"}
    rules = sqlmine.association_rules(BASKETS, **arguments)
    assert get_rows(rules.head()) == get_rows(rules)[:10]
    for by, sign in (("confidence", -1), ("p_value", 1)):
        expected = sorted(get_rows(rules), key=lambda row, by=by, sign=sign: sign * row[by])
        assert get_rows(rules.head(7, by=by)) == expected[:7]
        assert get_rows(sqlmine.association_rules(BASKETS, by=by, **arguments)) == expected


@pytest.mark.parametrize("threshold", [{"min_count": 6}, {"min_support": 0.2}])
@pytest.mark.parametrize("arguments", [{"per": "store"}, {"min_length": 2}])
def test_rules_with_a_higher_threshold(threshold, arguments):
    itemsets = sqlmine.frequent_itemsets(ORDER_LINES, min_support=0.05, by="length", **arguments)
    rules = itemsets.rules(max_p=0.9, correction="bh", **threshold)
    expected = sqlmine.association_rules(ORDER_LINES, max_p=0.9, correction="bh", **threshold, **arguments)
    assert get_rows(rules) == get_rows(expected) != []
    assert "by" not in rules.parameters


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda result: result.filter("lfit > 1"), "lfit"),
        (lambda result: result.filter("TRUE; DROP TABLE t"), "one SQL expression"),
        (lambda result: result.filter("CAST(itemset[1] AS INTEGER) > 1"), "where fails on some rows"),
        (lambda result: result.filter(min_lift=1), "min_lift does not apply to these itemsets"),
        (lambda result: result.filter(consequent_only="i1"), "consequent_only does not apply to these itemsets"),
        (lambda result: result.filter(top=3), "top does not apply"),
        (lambda result: result.head(0), "n must be"),
        (lambda result: result.head(by="itemset"), "by must be a numeric column"),
        (lambda result: result.head().rules(), "Filtered itemsets may lack their subsets"),
        (lambda result: result.rules(min_count=5), "count of 5 in 60 baskets, and these were mined down to 6"),
        (lambda result: result.rules(min_support=0.05), "mined down to 6"),
    ],
)
def test_invalid_arguments_raise_and_keep_the_transaction(duck, call, message):
    duck.run_sql("BEGIN")
    itemsets = sqlmine.frequent_itemsets(BASKETS, duck.con, min_support=0.1)
    with pytest.raises(sqlmine.InputError, match=message):
        call(itemsets)
    assert get_rows(itemsets)


def test_filter_command(tmp_path):
    path = str(tmp_path / "warehouse.duckdb")
    with duckdb.connect(path) as con, sqlmine.association_rules(BASKETS, con, min_count=3) as rules:
        rules.save("rules")
        expected = [row["count"] for row in get_rows(rules.filter("lift > 1", contains="i1").head(3, "count"))]
    options = ["--where", "lift > 1", "--contains", "i1", "--head", "3", "--by", "count"]
    output = CliRunner().invoke(cli, ["filter", "rules", "--db", path, *options], catch_exceptions=False)
    assert [int(row["count"]) for row in csv.DictReader(io.StringIO(output.stdout))] == expected != []


def test_consequent_only_in_a_filter_defines_the_predicted_classes():
    baskets, classes = [["a", "c", "yes"]] * 6 + [["b", "c", "no"]] * 6, ["yes", "no"]
    expected = sqlmine.association_rules(baskets, min_count=2, consequent_only=classes)
    filtered = sqlmine.association_rules(baskets, min_count=2).filter(consequent_only=classes)
    assert get_rows(filtered.evaluate(baskets, top=1)) == get_rows(expected.evaluate(baskets, top=1))


def test_table_and_file_that_filter_reads_cannot_be_overwritten(duck, tmp_path):
    stock, path = duck.create_table([("a",)], columns=["item"]), tmp_path / "stock.csv"
    path.write_text("item\na\n")
    itemsets = sqlmine.frequent_itemsets([["a", "b"]], duck.con, min_count=1)
    filtered = itemsets.filter(f"itemset[1] IN (FROM {stock}) AND itemset[1] IN (FROM '{path}')").head()
    with pytest.raises(sqlmine.InputError, match=stock):
        filtered.save(stock, replace=True)
    with pytest.raises(sqlmine.InputError, match=r"stock\.csv"):
        filtered.write(path)
    filtered.save("subset")
    assert len(sqlmine.load("subset", duck.con)) == 2
