"""`only` and `excludes` of the recommend methods, and rules that predict an attribute."""

import random
from collections import Counter, defaultdict

import duckdb
import pandas as pd
import pyarrow as pa
import pytest

import sqlmine
from sqlmine import InputError
from sqlmine.cli import cli

COLUMNS = ("store", "customer", "day", "tid", "item")
CLASSES = ["churned=yes", "churned=no"]


@pytest.fixture(params=["duck", "postgres"])
def database(request):
    return request.getfixturevalue(request.param)


def fetch_rows(result):
    with result:
        return result.to_arrow().to_pylist()


def generate_visits():
    rng = random.Random(0)
    return [
        (f"s{tid % 2}", tid % 10, tid // 10, tid, item)
        for tid in range(60)
        for item in {rng.randint(0, tid % 10 + 2) for _ in range(3)}
    ]


def group_lists(rows, key, score):
    lists = defaultdict(list)
    for row in rows:
        lists[row["store"], row[key]].append((row["item"], row[score]))
    return lists


@pytest.mark.parametrize("method", ["rules", "carts", "customers", "next_basket"])
def test_filtered_list_is_prefix_of_filtered_full_ranking(database, method):
    table = database.create_table(generate_visits(), COLUMNS)
    if method == "rules":
        model = sqlmine.association_rules(table, database.con, per="store", min_count=2, min_confidence=0.1)
    else:
        model = sqlmine.recommender(table, database.con, per="store", tid="tid", customer="customer", time="day")

    def recommend_lists(**arguments):
        if method == "next_basket":
            return group_lists(fetch_rows(model.recommend_next_basket(**arguments)), "customer", "score")
        rows = fetch_rows(model.recommend(table, customer="customer" if method == "customers" else None, **arguments))
        return group_lists(rows, "tid", "confidence" if method == "rules" else "score")

    # The stock excludes the whole history of customer 0.
    stock = [("s0", item) for item in (3, 4, 5, 7, 8, 99)] + [("s1", item) for item in (0, 2, 4, 6)]
    with model:
        expected = {
            key: allowed[:2]
            for key, items in recommend_lists(top=100).items()
            if (allowed := [row for row in items if (key[0], row[0]) in stock and row[0] != 4])
        }
        assert expected
        assert recommend_lists(top=2, only=database.create_table(stock, ("store", "item")), excludes=["4"]) == expected


def test_every_form_of_only_selects_same_items(duck, tmp_path):
    baskets = [["whole milk", "tea", "jam", "stock"]] * 3
    model = sqlmine.recommender(baskets, duck.con)
    frame = pd.DataFrame({"product": ["whole milk", "tea"]})
    frame.to_csv(path := tmp_path / "stock.csv", index=False)
    duck.create_table(pa.table(frame), name="available")
    duck.create_table(pa.table(frame), name="stock")

    def recommend_items(**arguments):
        return {row["item"] for row in fetch_rows(model.recommend([["jam"]], **arguments))}

    for only in (frame, frame["product"], {*frame["product"]}, path, str(path), "available", "SELECT * FROM stock"):
        assert recommend_items(only=only) == {"whole milk", "tea"}
    assert recommend_items(only="tea") == {"tea"}
    assert recommend_items(only=[]) == set()
    assert recommend_items(excludes=[]) == {"whole milk", "tea", "stock"}
    with pytest.raises(InputError):
        model.recommend([["jam"]], only=path).write(path)
    with pytest.raises(InputError):
        model.recommend([["jam"]], excludes="available").save("available", replace=True)
    path.write_text("tea\nwhole milk\n")
    for only, message in [
        ("availble", "neither an item"),
        ("stock", "both an item and a table"),
        (path, "header"),
        ("SELECT 1 AS a, 2 AS b", "one column"),
        ([1.5, "tea"], "one type"),
    ]:
        with pytest.raises(InputError, match=message):
            recommend_items(only=only)


def test_cli_takes_items_or_source(tmp_path, capfd):
    with duckdb.connect(database_path := str(tmp_path / "shop.duckdb")) as con:
        con.execute("CREATE TABLE carts AS SELECT 1 AS tid, 1 AS item; CREATE TABLE stock AS SELECT 3 AS item")
        sqlmine.recommender([[1, 2, 3, 4]] * 3, con).save("model")
    for flags in (["--only", "stock"], ["--only", "3"], ["--excludes", "2", "--excludes", "4"]):
        cli.main(["recommend", "model", "carts", "--db", database_path, *flags], standalone_mode=False)
        assert [line.split(",")[1] for line in capfd.readouterr().out.splitlines()[1:]] == ["3"]


def generate_customers(seed):
    rng, rows = random.Random(seed), []
    for tid in range(80):
        plan, item = rng.choice("abc"), rng.choice("xyz")
        rows.append((tid, item, plan, "yes" if rng.random() < {"a": 0.9, "b": 0.4, "c": 0.1}[plan] else "no"))
    return rows


@pytest.mark.parametrize("layout", ["attributes", "categorical", "class_items"])
def test_saved_classifier_matches_brute_force(database, layout):
    training, test = generate_customers(0), generate_customers(1)
    columns, item_prefix, arguments = ("tid", "item", "plan", "churned"), "", {}
    if layout == "categorical":
        item_prefix, arguments = "item=", {"layout": "categorical"}

    def get_items(row):
        return [item_prefix + row[1], f"plan={row[2]}", *(f"churned={value}" for value in row[3:])]

    def create_source(rows):
        if layout == "class_items":
            return database.create_table([(row[0], item) for row in rows for item in get_items(row)])
        return database.create_table(rows, columns[: len(rows[0])])

    attributes = ["plan", "churned"] if layout == "attributes" else None
    options = {"consequent_only": CLASSES, "min_count": 3, "min_confidence": 0.7, "attributes": attributes}
    with sqlmine.association_rules(create_source(training), database.con, **options, **arguments) as mined:
        mined.save(name := database.generate_table_name())
        rules = sorted(mined.to_arrow().to_pylist(), key=lambda r: (-r["confidence"], -r["lift"], r["consequent"]))
    expected = {}
    for rule in rules:
        for row in (row for row in test if {*rule["antecedent"]} <= {*get_items(row)}):
            expected.setdefault(row[0], rule["consequent"][0])
    accuracy = sum(expected.get(row[0]) == get_items(row)[-1] for row in test) / len(test)
    ((majority, _),) = Counter(row[3] for row in training).most_common(1)
    labelled = create_source(test)
    with sqlmine.load(name, database.con) as loaded:
        for source in (labelled, create_source([row[:3] for row in test])):
            assert {r["tid"]: r["item"] for r in fetch_rows(loaded.recommend(source, top=1, **arguments))} == expected
        evaluation = loaded.evaluate(labelled, **arguments)
        assert f"accuracy: {accuracy:.1%}" in evaluation.summary
        metrics = [len(test), accuracy, len(expected) / len(test), sum(row[3] == majority for row in test) / len(test)]
        assert [*fetch_rows(evaluation)[0].values()] == pytest.approx(metrics)


def test_products_in_consequent_only_stay_in_cart():
    baskets = [["tea", "jam", "bun"]] * 3 + [["tea"]]
    rules = sqlmine.association_rules(baskets, consequent_only=["jam", "bun"], min_count=2)
    assert [row["item"] for row in fetch_rows(rules.recommend([["tea", "jam"]]))] == ["bun"]


def test_classifier_with_filter_on_spark(spark):
    table = spark.create_table([(tid, item) for tid in range(4) for item in (tid % 2, 10 + tid % 2)])
    with sqlmine.association_rules(table, spark.con, consequent_only=[0, 1], min_count=2, max_length=2) as rules:
        assert [row["tid"] for row in fetch_rows(rules.recommend(table, only=[0, 1], excludes=[0]))] == [1, 3]
