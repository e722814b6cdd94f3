"""A call on `Transactions` equals the same call on its source."""

import datetime
import random
import re
import sqlite3
import subprocess
import sys

import pyarrow as pa
import pytest

import sqlmine
from sqlmine import InputError, Transactions
from sqlmine.compiled import blocks

KEYS = {"tid": "order_id", "item": "product"}
VISITS = {"customer": "who", "time": "day"}


def generate_orders(seed, order_count=120):
    """Order lines with duplicates, NULLs, returns and correlated items."""
    generator, rows = random.Random(seed), []
    for order in range(order_count):
        items = generator.choices(range(12), [n + 1 for n in range(12)], k=generator.randint(1, 6))
        header = {
            "order_id": None if order == 7 else order,
            "who": f"c{generator.randrange(15)}",
            "day": datetime.date(2026, 1, 1) + datetime.timedelta(order),
            "store": generator.choice("xy"),
            "unused": 0,
        }
        for item in [*items, *([3, 4] if 5 in items else []), *([None] if order % 40 == 0 else [])]:
            product = None if item is None else f"p{item}"
            line = {
                "product": product,
                "name": f"name {item}",
                "quantity": generator.randint(-1, 4),
                "price": item or 0,
            }
            rows.append(header | line)
    return pa.Table.from_pylist(rows)


def fetch_rows(result):
    with result:
        rows = result.to_arrow().to_pylist()
    return [{name: pytest.approx(x) if isinstance(x, float) else x for name, x in row.items()} for row in rows]


def assert_same_result(actual, expected):
    assert actual.n_transactions == expected.n_transactions
    with actual:
        assert actual.to_arrow().to_pylist() == fetch_rows(expected)


#: Each call, its own arguments, and the arguments that it inherits.
CALLS = [
    (sqlmine.frequent_itemsets, {"min_count": 4}, ["tid", "customer", "value"]),
    (sqlmine.frequent_itemsets, {"top": 15, "excludes": ["p11"]}, ["tid", "customer", "value"]),
    (sqlmine.frequent_itemsets, {"min_count": 4, "contains": "p1", "kind": "closed"}, ["tid", "customer", "value"]),
    (sqlmine.association_rules, {"min_count": 3, "per": "store"}, ["tid", "customer", "value"]),
    (sqlmine.association_rules, {"min_count": 6, "attributes": "store"}, ["tid", "customer", "value"]),
    (sqlmine.association_rules, {"min_count": 4, "where": "store = 'x'"}, ["tid", "customer", "value"]),
    (sqlmine.discover, {"max_p": 0.2}, ["tid", "customer", "value"]),
    (sqlmine.companions, {"top": 2}, ["tid"]),
    (sqlmine.substitutes, {"min_customers": 2}, ["tid", "customer"]),
    (sqlmine.recommender, {}, ["tid", "customer", "time"]),
    (sqlmine.sequential_rules, {"min_count": 6, "max_length": 2, "min_confidence": 0.1}, ["customer", "time", "value"]),
]


@pytest.mark.parametrize("engine", ["duck", "compiled", "postgres"])
@pytest.mark.parametrize(("seed", "call"), list(enumerate(CALLS)), ids=lambda x: getattr(x, "real", None) or "call")
def test_call_on_transactions_equals_call_on_table(engine, seed, call, request):
    db, (function, arguments, inherited_names) = request.getfixturevalue(engine), call
    table = db.create_table(generate_orders(seed))
    shared = KEYS | VISITS | {"value": "quantity * price", "labels": "name", "where": "quantity > 0"}
    plain = {name: shared[name] for name in ["item", "labels", *inherited_names]} | arguments
    plain["where"] = " AND ".join(filter(None, [shared["where"], arguments.get("where")]))
    with Transactions(table, db.con, columns="store", **shared) as transactions:
        assert_same_result(function(transactions, **arguments), function(table, db.con, **plain))
    assert db.list_temp_tables() == []


def test_transactions_mine_on_every_engine_after_source_is_dropped(db):
    table = db.create_table(generate_orders(0, 30))
    expected = db.mine_itemsets(table, min_count=3, max_length=2, **KEYS)
    with Transactions(table, db.con, **KEYS) as transactions:
        db.run_sql(f"DROP TABLE {table}")
        assert len(transactions) == 29
        assert db.mine_itemsets(transactions, min_count=3, max_length=2) == expected


@pytest.mark.parametrize("max_block_rows", [150, 1 << 25])
@pytest.mark.parametrize("seed", range(4))
def test_thresholds_in_random_order_equal_plain_calls(compiled, seed, max_block_rows, monkeypatch):
    monkeypatch.setattr(blocks, "MAX_BLOCK_ROWS", max_block_rows)
    generator, table = random.Random(seed), compiled.create_table(generate_orders(seed))
    variants = [{}, {}, {}, {"max_length": 2}, {"excludes": ["p0"]}, {"excludes": ["p9"]}, {"candidates": "extend"}]
    with Transactions(table, compiled.con, **KEYS) as transactions:
        for min_count in sorted(generator.sample(range(2, 40), 4), reverse=True) + generator.sample(range(2, 90), 3):
            arguments = {"min_count": min_count, **generator.choice(variants)}
            expected = compiled.mine_itemsets(table, compiled=False, **KEYS, **arguments)
            assert compiled.mine_itemsets(transactions, **arguments) == expected
    assert compiled.list_temp_tables() == []


def test_higher_threshold_reuses_item_counts_baskets_and_pairs(compiled):
    with Transactions(generate_orders(0), compiled.con, **KEYS) as transactions:
        first, second = (sqlmine.frequent_itemsets(transactions, min_count=count) for count in (3, 5))
    assert any("count_pairs" in statement for statement in first.statements)
    assert [sql for sql in second.statements if re.search("count_pairs|recode_baskets|_snapshot", sql)] == []
    assert len(second.to_arrow()) > 12


def test_rollback_after_call_leaves_transactions_usable(compiled):
    table = compiled.create_table(generate_orders(0))
    with Transactions(table, compiled.con, **KEYS) as transactions:
        compiled.mine_itemsets(transactions, min_count=9)
        compiled.run_sql("BEGIN")
        expected = compiled.mine_itemsets(transactions, min_count=3)
        compiled.run_sql("ROLLBACK")
        assert compiled.mine_itemsets(transactions, min_count=3) == expected


FILES = {
    "baskets": ("b.dat", "a b c\nb c\n\na c\n", {}, {}),
    "onehot": ("b.csv", "a,b,n\n1,1,5\n0,1,70\n1,1,9\n", {"layout": "onehot"}, {"where": "n > 6", "ignore": "n"}),
    "categorical": ("b.csv", "a,n\nx,1\nx,2\ny,7\n", {"layout": "categorical", "bins": {"n": 2}}, {}),
    "separator": ("b.csv", 'tid,item,n\n1,"a,b",5\n2,b,70\n3,"b,c",9\n', {"item_separator": ","}, {"where": "n > 6"}),
    "footer": ("b.csv", "tid,item,n\n1,a,5\n1,b,70\n2,a,9\nTotal,,x\n", {}, {"where": "n > 6"}),
    "attributes": ("b.csv", "tid,item,n\n1,a,5\n1,b,5\n2,a,9\n", {"attributes": "n"}, {}),
    "positions": ("b.csv", "u,1,a\nu,1,b\nu,2,a\n", {"tid": 2, "item": 3, "header": False}, {}),
}


@pytest.mark.parametrize("engine", ["duck", "postgres"])
@pytest.mark.parametrize(("name", "text", "arguments", "later"), FILES.values(), ids=FILES)
def test_file_of_each_layout_is_read_once(engine, name, text, arguments, later, tmp_path, request):
    db, path = request.getfixturevalue(engine), tmp_path / name
    path.write_text(text)
    expected = db.mine_itemsets(path, min_count=1, **arguments, **later)
    with Transactions(path, db.con, columns="n" if later else (), **arguments) as transactions:
        path.unlink()
        assert db.mine_itemsets(transactions, min_count=1, where=later.get("where")) == expected
    assert db.list_temp_tables() == []


def test_where_preserves_row_numbers_as_tids():
    frame = pa.table({"items": [["a"], ["a", "b"], ["b"], ["a"]], "n": [0, 1, 1, 1]})
    arguments = {"item": "items", "where": "n = 1"}
    with Transactions(frame, **arguments) as transactions:
        baskets = sqlmine.frequent_itemsets(transactions, min_count=1).baskets("a")
    assert baskets.to_arrow()["tid"].to_pylist() == [2, 4]


def test_time_expression_without_tid_defines_visits():
    orders, arguments = generate_orders(1), {"item": "product", "customer": "who", "time": "date_trunc('month', day)"}
    with Transactions(orders, **arguments) as transactions:
        visits = {(row["who"], row["day"].month) for row in orders.to_pylist()}
        assert len(transactions) == sqlmine.frequent_itemsets(transactions, top=1).n_transactions == len(visits)
        assert_same_result(sqlmine.recommender(transactions), sqlmine.recommender(orders, **arguments))


def test_local_compute_reads_warehouse_and_labels_once(tmp_path):
    con, statements = sqlite3.connect(tmp_path / "shop.db", autocommit=True), []
    con.executescript(
        "CREATE TABLE sales (tid, item, store, price); CREATE TABLE names (item, name);"
        "INSERT INTO sales VALUES (1, 'a', 'x', 2), (1, 'b', 'x', 3), (2, 'a', 'y', 2);"
        "INSERT INTO names VALUES ('a', 'A')"
    )
    with Transactions("sales", con, columns="store", value="price * 2", labels="names") as transactions:
        con.set_trace_callback(statements.append)
        itemsets = sqlmine.frequent_itemsets(transactions, min_count=1, where="store = 'x'")
        assert [(row["label"], row["value"]) for row in itemsets.to_arrow().to_pylist()] == [
            ("A", 4),
            ("A + b", 10),
            ("b", 6),
        ]
        assert statements == []
        with pytest.raises(InputError, match="names"):
            itemsets.save("names", replace=True)
        itemsets.save("itemsets")
        itemsets.close()
    assert con.execute("SELECT count(*) FROM itemsets").fetchall() == [(3,)]
    con.close()


def test_follow_up_applies_where_within_transactions(duck):
    table = duck.create_table(generate_orders(2))
    plain = sqlmine.association_rules(table, duck.con, min_count=5, where="quantity > 0 AND store = 'x'", **KEYS)
    with Transactions(table, duck.con, columns="store", where="quantity > 0", **KEYS) as transactions:
        rules = sqlmine.association_rules(transactions, min_count=5, where="store = 'x'")
        assert rules.parameters["where"] == "(quantity > 0) AND (store = 'x')"
        assert rules.baskets("p5").parameters["where"] == rules.parameters["where"]
        assert_same_result(rules.baskets("p5"), plain.baskets("p5"))
        assert_same_result(rules.recount(where="store = 'y'"), plain.recount(where="quantity > 0 AND store = 'y'"))
    with pytest.raises(InputError, match="Transactions are closed"):
        rules.baskets("p5")


def test_transactions_on_another_connection_are_a_follow_up_source():
    train, test = generate_orders(3), generate_orders(4)
    with Transactions(train, **KEYS) as first, Transactions(test, customer="who", **KEYS) as second:
        rules, model = sqlmine.association_rules(first, min_count=5), sqlmine.recommender(first)
        assert_same_result(rules.recount(second), rules.recount(test, **KEYS))
        assert_same_result(model.recommend(second), model.recommend(test, **KEYS))
        assert_same_result(model.evaluate(second), model.evaluate(test, **KEYS))


def test_none_disables_an_inherited_argument():
    with Transactions(generate_orders(0), value="price", **KEYS) as transactions:
        assert "value" not in sqlmine.frequent_itemsets(transactions, top=1, value=None).to_arrow().column_names


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"where": "store = 'x'"}, "did not keep the column 'store'"),
        ({"per": "STORE"}, "did not keep the column 'store'"),
        ({"value": "price * 2"}, "did not keep the column 'price'"),
        ({"labels": "name"}, "did not keep the column 'name'"),
        ({"per": "stor"}, "no column 'stor'"),
        ({"item": "name"}, "item cannot change"),
        ({"con": ":memory:"}, "Leave con out"),
    ],
)
def test_argument_that_needs_the_source_raises_input_error(arguments, message):
    with Transactions(generate_orders(0), **KEYS) as transactions, pytest.raises(InputError, match=message):
        sqlmine.frequent_itemsets(transactions, **arguments)


def test_failed_construction_leaves_no_temp_table(duck):
    with pytest.raises(InputError, match="value"):
        Transactions(generate_orders(0), duck.con, value="name", **KEYS)
    assert duck.list_temp_tables() == []


def test_summary_counts_distinct_items_and_escapes_html():
    with Transactions([["<a>", "b", "b"], ["b"], [], ["b", "c", "d"]]) as transactions:
        first, sizes, _, _, commonest, *_ = transactions.summary.split("\n")
        assert first == "4 baskets, with 4 different items"
        assert "mean 1.5, median 1, 90th percentile 3, maximum 3. 50% of" in sizes
        assert commonest.split() == ["b", "3", "0.750"]
        assert "&lt;a&gt;" in transactions._repr_html_()
    assert repr(transactions) == "<closed Transactions>"


def test_source_without_rows_gives_empty_results(compiled):
    with Transactions(generate_orders(0), compiled.con, where="quantity > 9", **KEYS) as transactions:
        assert len(transactions) == len(compiled.mine_itemsets(transactions, min_count=1)) == 0


def test_describe_command_prints_summary(tmp_path):
    (path := tmp_path / "baskets.dat").write_text("a b\nb c\n")
    output = subprocess.check_output([sys.executable, "-m", "sqlmine", "describe", path], text=True)
    with Transactions(path) as transactions:
        assert output == f"{transactions.summary}\n"


def test_sequential_recount_inherits_visits_from_transactions():
    orders, arguments = generate_orders(5), {"min_count": 6, "max_length": 2, "min_confidence": 0.1}
    plain = sqlmine.sequential_rules(orders, item="product", **VISITS, **arguments)
    with Transactions(orders, columns="store", **KEYS, **VISITS) as transactions:
        rules = sqlmine.sequential_rules(transactions, **arguments)
        assert_same_result(rules.recount(where="store = 'x'"), plain.recount(where="store = 'x'"))
        assert_same_result(plain.recount(transactions), plain.recount())
