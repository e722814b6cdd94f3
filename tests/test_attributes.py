"""`attributes` and `bins`, against their definitions."""

import math
import random
from collections import Counter, defaultdict
from itertools import pairwise

import pandas as pd
import pyarrow as pa
import pytest
from oracle import count_frequent_itemsets, get_itemset_counts

import sqlmine

SCHEMA = pa.schema(
    {"tid": "int64", "item": "int64", "shop": "string", "age": "int64", "spent": "float64", "pay": "string"}
)


def generate_rows(rng):
    """With NULLs, repeated rows, many ties, and baskets whose rows disagree."""
    ages = rng.choice([range(5), range(18, 80), [0] * 40 + [*range(15)], [*range(15)] + [99] * 40])

    def generate_attributes():
        spent = rng.choice([None, math.nan, 2.0, *(rng.randrange(-9, 40) / 4 for _ in range(9))])
        return {"age": rng.choice([None, *ages]), "spent": spent, "pay": rng.choice([None, "", "cash", "it's"])}

    rows = []
    for tid in [None, *range(rng.randint(8, 40))]:
        basket = {"tid": tid, "shop": rng.choice("xy"), **generate_attributes()}
        for _ in range(rng.randint(1, 4)):
            rows.append(
                basket | {"item": rng.choice([None, 1, 2, 3])} | (generate_attributes() if rng.random() < 0.1 else {})
            )
    return rows


def compute_edges(values, bins):
    """`values` has one entry for each basket and value."""
    if bins is None:
        bins = 4 if len(set(values)) > 10 else 0
    if isinstance(bins, list) or not bins:
        return bins or None
    first_of_bin = {}
    for value, n in sorted(Counter(values).items()):
        middle = sum(other < value for other in values) + n / 2
        first_of_bin.setdefault(math.floor(middle * bins / len(values)), value)
    return sorted(first_of_bin.values())[1:]


def build_expected_baskets(rows, attributes, bins):
    """Return the items of each (shop, tid), including the attribute items."""
    rows, baskets = [row for row in rows if row["tid"] is not None], defaultdict(set)
    for row in rows:
        baskets[row["shop"], row["tid"]] |= {str(row["item"])} - {"None"}
    for name in attributes:
        pairs = {((r["shop"], r["tid"]), r[name]) for r in rows if r[name] not in (None, "") and r[name] == r[name]}
        edges = None if name == "pay" else compute_edges([value for _, value in pairs], bins.get(name))
        for basket, value in pairs:
            if edges is None:
                text = value if name == "pay" else f"{value:g}"
            else:
                text = next(f"[{a:g}, {b:g})" for a, b in pairwise([-math.inf, *edges, math.inf]) if a <= value < b)
            baskets[basket].add(f"{name}={text}")
    return baskets


def test_attributes_on_random_rows_match_brute_force(db):
    for seed in db.get_seeds(16):
        rng = random.Random(seed)
        rows, attributes = generate_rows(rng), ["age", "spent", "pay"]
        bins = {name: rng.choice([None, None, 0, 1, 3, 5, [2], [-1, 0.25, 30]]) for name in attributes[:2]}
        bins = {name: value for name, value in bins.items() if value is not None}
        baskets, per = build_expected_baskets(rows, attributes, bins), ["shop"] if seed % 2 == 0 else []
        source = db.create_table(pa.Table.from_pylist(rows, SCHEMA))
        itemsets = db.mine_itemsets(source, attributes=attributes, bins=bins, per=per, min_count=2, max_length=2)
        for shop in "xy" if per else [None]:
            shop_baskets = [items for (basket_shop, _), items in baskets.items() if shop in (None, basket_shop)]
            expected = {
                items: count for items, count in count_frequent_itemsets(shop_baskets, 2).items() if len(items) <= 2
            }
            assert get_itemset_counts([row for row in itemsets if row.get("shop") == shop]) == expected, seed


def test_default_bins_have_equal_transaction_counts():
    rows = [(tid, item, tid) for tid in range(12) for item in "abcdefgh"[: 8 if tid < 3 else 1]]
    frame = pd.DataFrame(rows, columns=["tid", "item", "age"])
    itemsets = get_itemset_counts(sqlmine.frequent_itemsets(frame, attributes="age", min_count=1, max_length=1))
    names = ["age=[-inf, 3)", "age=[3, 6)", "age=[6, 9)", "age=[9, inf)"]
    assert {item: count for (item,), count in itemsets.items() if "=" in item} == dict.fromkeys(names, 3)


def test_bins_in_categorical_layout_yield_interval_items(db):
    source = db.create_table([("red", 17, 1), ("red", 18, 2), (None, 29, 3), ("red", None, 4)], ["colour", "age", "n"])
    itemsets = db.mine_itemsets(source, layout="categorical", ignore="n", bins={"age": [18, 30]}, min_count=1)
    baskets = [["colour=red", "age=[-inf, 18)"], ["colour=red", "age=[18, 30)"], ["age=[18, 30)"], ["colour=red"]]
    assert get_itemset_counts(itemsets) == count_frequent_itemsets(baskets)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("tid;item;age\n1;a;17,5\n1;b;17,5\n2;a;30\n", {}),
        ("age,a,b\n17.5,1,1\n30,1,0\n", {}),
        ("age,x,y\n17.5,a,b\n30,a\n", {"layout": "baskets"}),
        ("age,item\n17.5,a|b\n30,a\n", {"item_separator": "|"}),
    ],
)
def test_attributes_in_each_file_layout_yield_interval_items(tmp_path, content, options):
    (path := tmp_path / "a.csv").write_text(content)
    result = sqlmine.frequent_itemsets(path, attributes="age", bins={"age": [18]}, min_count=1, **options)
    assert get_itemset_counts(result) == count_frequent_itemsets([["a", "b", "age=[-inf, 18)"], ["a", "age=[18, inf)"]])


def test_recount_after_save_reuses_bin_edges(duck):
    first = duck.create_table([(n, "a", n, n % 2) for n in range(12)], ["tid", "item", "age", "zip"])
    second = duck.create_table([(n, "a", 100 + n, n) for n in range(20)], ["tid", "item", "age", "zip"])
    sqlmine.frequent_itemsets(first, duck.con, attributes=["age", "zip"], min_count=1, max_length=1).save("kept")
    counts = get_itemset_counts(sqlmine.load("kept", duck.con).recount(second))
    assert {item: count for (item,), count in counts.items() if count} == {
        "a": 20,
        "age=[9, inf)": 20,
        "zip=0": 1,
        "zip=1": 1,
    }


def test_attribute_items_add_nothing_to_value(db):
    source = db.create_table([(1, "a", 2, "x"), (1, "b", 3, "x")], ["tid", "item", "price", "pay"])
    itemsets = db.mine_itemsets(source, attributes="pay", value="price", min_count=1, contains="pay=x")
    assert {tuple(row["itemset"][:-1]): row["value"] for row in itemsets} == {
        (): 0,
        ("a",): 2,
        ("b",): 3,
        ("a", "b"): 5,
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"attributes": "pay", "bins": {"pay": 2}}, "bins needs numbers"),
        ({"bins": {"age": 2}}, "in attributes too"),
        ({"attributes": "aeg"}, "Did you mean 'age'"),
        ({"attributes": "tags"}, "holds lists"),
        ({"attributes": "age", "bins": {"age": 10**6}}, "at most 1,000"),
    ],
)
def test_invalid_attributes_or_bins_raise_error(options, message):
    frame = pd.DataFrame({"tid": [1], "item": ["a"], "age": [3], "pay": ["x"], "tags": [["new"]]})
    with pytest.raises(sqlmine.SqlmineError, match=message):
        sqlmine.frequent_itemsets(frame, **options)
