"""`cross_category` and `same_category`, against filters in Python."""

import pytest
from size_oracle import flatten_baskets, generate_independent_baskets, plant_bundles

import sqlmine

BASKETS = [sorted(basket) for basket in generate_independent_baskets(0, 80, 8)]
# Items 6 and 7 have no category.
CATEGORIES = {item: item % 2 for item in range(6)}
ARGUMENTS = ["cross_category", "same_category"]


def fetch_rows(call, source, con=None, **options):
    with call(source, con, **options) as result:
        return result.to_arrow().to_pylist()


def satisfies_constraint(argument, items):
    return (len({CATEGORIES.get(item, item) for item in items}) > 1) == (argument == "cross_category")


@pytest.mark.parametrize("argument", ARGUMENTS)
@pytest.mark.parametrize("db", ["duck", "postgres"], indirect=True)
def test_category_column_filters_itemsets_and_companions(db, argument):
    rows = [(tid, item, CATEGORIES.get(item)) for tid, item in flatten_baskets(BASKETS)]
    table, columns = db.create_table(rows, ("tid", "item", "kind")), {"tid": "tid", "item": "item"}
    itemsets = fetch_rows(sqlmine.frequent_itemsets, BASKETS, min_count=3)
    expected = [row for row in itemsets if satisfies_constraint(argument, row["itemset"])]
    assert 0 < len(expected) < len(itemsets)
    assert (
        fetch_rows(sqlmine.frequent_itemsets, table, db.con, min_count=3, **columns, **{argument: "kind"}) == expected
    )

    best = {}
    for row in fetch_rows(sqlmine.companions, BASKETS, by="count"):
        if satisfies_constraint(argument, [row["item"], row["companion"]]):
            best.setdefault(row["item"], row["companion"])
    actual = fetch_rows(sqlmine.companions, table, db.con, by="count", top=1, **columns, **{argument: "kind"})
    assert {row["item"]: row["companion"] for row in actual} == best


@pytest.mark.parametrize("argument", ARGUMENTS)
def test_top_rules_are_ranked_after_category_constraint(argument):
    rules = fetch_rows(sqlmine.association_rules, BASKETS, min_count=1, min_confidence=0)
    counts = [row["count"] for row in rules if satisfies_constraint(argument, row["antecedent"] + row["consequent"])]
    actual = fetch_rows(sqlmine.association_rules, BASKETS, top=6, min_confidence=0, **{argument: CATEGORIES})
    assert sorted(row["count"] for row in actual) == sorted(counts)[-6:]


def test_discover_applies_categories_before_top_and_overlap_removal():
    baskets = plant_bundles(generate_independent_baskets(1, 2000, 40), [[50, 51], [60, 61]], 200)
    baskets = [sorted(basket) for basket in plant_bundles(baskets, [[70, 71]], 60, seed=1)]
    categories = {50: "a", 51: "a", 60: "b", 61: "b", 70: "a", 71: "b"}
    with sqlmine.discover(baskets, top=1, cross_category=categories) as result:
        assert result.to_arrow()["itemset"].to_pylist() == [[70, 71]]
        assert "no category in cross_category, each counted as its own: 40." in result.summary
    same = fetch_rows(sqlmine.discover, baskets, same_category=categories)
    assert sorted(row["itemset"] for row in same) == [[50, 51], [60, 61]]


def test_category_file_is_protected_and_rules_need_subsets(tmp_path):
    path = tmp_path / "categories.csv"
    path.write_text("item,category\n0,a\n1,a\n")
    with sqlmine.frequent_itemsets(BASKETS, min_count=3, cross_category=str(path)) as result:
        assert [0, 1] not in result.to_arrow()["itemset"].to_pylist()
        assert len(result.recount()) == len(result)
        with pytest.raises(sqlmine.InputError):
            result.write(path)
        with pytest.raises(sqlmine.InputError, match="mined with cross_category"):
            result.rules()


@pytest.mark.parametrize("value", [True, "missing", [1, 2]])
def test_invalid_category_source_raises_input_error(value):
    with pytest.raises(sqlmine.InputError, match="same_category"):
        sqlmine.frequent_itemsets(BASKETS, same_category=value)


def test_rules_are_ranked_by_excess_value(duck):
    table = duck.create_table(
        [(tid, item, item + 1) for tid, item in flatten_baskets(BASKETS)], ("tid", "item", "price")
    )
    options = {"min_count": 3, "min_confidence": 0, "adjust": "basket_size", "value": "price"}
    rules = fetch_rows(sqlmine.association_rules, table, duck.con, **options)
    expected = sorted((row["value"] * (1 - row["expected_count"] / row["count"]) for row in rules), reverse=True)
    actual = fetch_rows(sqlmine.association_rules, table, duck.con, top=5, by="excess_value", **options)
    assert [row["excess_value"] for row in actual] == pytest.approx(expected[:5])
    for name in ("adjust", "value"):
        with pytest.raises(sqlmine.InputError, match=f"excess_value.*{name}"):
            sqlmine.association_rules(table, duck.con, top=5, by="excess_value", **options | {name: None})
