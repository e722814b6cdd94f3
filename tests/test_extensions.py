"""Each extension, and random combinations of extensions, against the brute-force oracle."""

import random
from collections import Counter
from itertools import product

import oracle
import pandas as pd
import pyarrow as pa
import pytest
from conftest import ROOT
from oracle import flatten_baskets, generate_random_baskets, get_itemset_counts, get_rule_counts

import sqlmine

ITEMS = [f"i{n}" for n in range(7)]
TAXONOMY = [(item, f"c{n // 2}", f"d{n // 4}") for n, item in enumerate(ITEMS[:6])]
NAMES = {"i0": "Tea", "i1": "Milk", "i2": "Milk", "i4": "Jam + bread", "kind=c0": "Breakfast"}
SHARED_OPTIONS = [
    "top",
    "contains",
    "excludes",
    "only",
    "min_length",
    "max_length",
    "per",
    "taxonomy",
    "value",
    "labels",
]
SIDE_OPTIONS = [f"{side}_{test}" for side in ("antecedent", "consequent") for test in ("contains", "only")]
OPTIONS_BY_TARGET = {
    "itemsets": [*SHARED_OPTIONS, "kind"],
    "rules": [
        *SHARED_OPTIONS,
        *SIDE_OPTIONS,
        "prune_redundant",
        "max_p",
        "min_lift",
        "max_antecedent",
        "max_consequent",
        "by",
    ],
}


def generate_options(rng, names):
    values = {
        "top": rng.choice([1, 3, 10, 40]),
        "min_length": rng.randint(2, 3),
        "max_length": rng.randint(3, 4),
        "kind": rng.choice(["closed", "maximal", "generators"]),
        "prune_redundant": True,
        "max_p": rng.choice([0.0137, 0.2137, 0.6137]),
        "min_lift": rng.choice([1, 1.2]),
        "max_antecedent": rng.randint(1, 2),
        "max_consequent": rng.randint(1, 2),
        "by": rng.choice(["lift", "confidence"]),
    }
    options = {
        name: values.get(name) or rng.sample(ITEMS, 5 if "only" in name else rng.randint(1, 2)) for name in names
    }
    if "max_p" in options:
        options["correction"] = rng.choice(["holm", "bonferroni", "bh", "none"])
    if options.get("max_antecedent") == options.get("max_consequent") == 1:
        options.pop("min_length", None)
    if "by" in options:
        options.setdefault("top", 5)
    needs_threshold = {"by", "max_p"} & options.keys() or options.get("kind") == "maximal"
    if needs_threshold or "top" not in options or rng.random() < 0.3:
        options |= rng.choice([{"min_count": rng.randint(1, 3)}, {"min_support": 0.1}])
    return options


def assert_labelled(rows, names):
    """Each item column has a `_label` column, and itemsets and rules have `label`."""
    assert rows
    for row in rows:
        for column in {"itemset", "antecedent", "consequent"} & row.keys():
            assert row[f"{column}_label"] == [names.get(item, str(item)) for item in row[column]]
        if "item" in row:
            assert row["item_label"] == names.get(row["item"], str(row["item"]))
        else:
            sides = ["itemset"] if "itemset" in row else ["antecedent", "consequent"]
            assert row["label"] == " → ".join(" + ".join(row[f"{side}_label"]) for side in sides)


def assert_matches_oracle(db, target, names, seed):
    rng = random.Random(f"{seed}{names}")
    options = generate_options(rng, [name for name in names if name not in ("per", "taxonomy", "value", "labels")])
    stores = ["north", None, "south"] if "per" in names else ["all"]
    items = 5 if db.name == "spark" else 7
    groups = {store: generate_random_baskets(rng.random(), items=items) for store in stores}
    transaction_items = [
        (store, tid, item, rng.randint(1, 9)) for store in stores for tid, item in flatten_baskets(groups[store])
    ]
    arguments = {"per": "store"} if "per" in names else {}
    arguments |= {"value": "price * 2"} if "value" in names else {}
    arguments |= {"labels": db.create_table(list(NAMES.items()), ["item", "name"])} if "labels" in names else {}
    ancestors, related = {}, set()
    if "taxonomy" in names:
        arguments["taxonomy"] = db.create_table(TAXONOMY, ["item", "kind", "aisle"])
        ancestors = {item: [f"kind={kind}", f"aisle={aisle}"] for item, kind, aisle in TAXONOMY}
        related = {
            frozenset(pair)
            for item, item_ancestors in ancestors.items()
            for pair in oracle.enumerate_subsets([item, *item_ancestors], 2, 2)
        }
    actual = getattr(db, f"mine_{target}")(
        db.create_table(transaction_items, ["store", "tid", "item", "price"]), **options, **arguments
    )

    get_counts = get_itemset_counts if target == "itemsets" else get_rule_counts
    for store, baskets in groups.items():
        extended = [[x for item in basket for x in (item, *ancestors.get(item, ()))] for basket in baskets]
        rows = [row for row in actual if row.get("store", "all") == store]
        assert get_counts(rows) == getattr(oracle, f"compute_{target}")(extended, related, **options), (
            seed,
            names,
            options,
        )
        for row in rows:
            assert row["support"] == row["count"] / len(baskets)
            if "labels" in names:
                assert_labelled([row], NAMES)
            if "value" in names:
                full_itemset = set(row.get("itemset") or row["antecedent"] + row["consequent"])
                assert row["value"] == sum(
                    2 * price
                    for where, tid, item, price in transaction_items
                    if where == store
                    and full_itemset <= set(extended[tid])
                    and full_itemset & {item, *ancestors.get(item, ())}
                )


@pytest.mark.parametrize(
    ("target", "name"), [(target, name) for target in OPTIONS_BY_TARGET for name in OPTIONS_BY_TARGET[target]]
)
def test_single_extension_matches_oracle(duck, target, name):
    for seed in range(5):
        assert_matches_oracle(duck, target, [name], seed)


@pytest.mark.parametrize("target", OPTIONS_BY_TARGET)
def test_random_extension_combinations_match_oracle(db, target):
    for seed in db.get_seeds(60):
        rng = random.Random(seed)
        assert_matches_oracle(db, target, rng.sample(OPTIONS_BY_TARGET[target], rng.randint(2, 5)), seed)


@pytest.mark.parametrize(
    ("target", "names"),
    [
        ("itemsets", ["per", "taxonomy", "value", "top", "contains", "labels"]),
        ("itemsets", ["kind", "only", "excludes"]),
        ("rules", ["per", "max_p", "prune_redundant", "value", "consequent_only", "max_antecedent"]),
        ("rules", ["top", "antecedent_contains", "antecedent_only", "consequent_contains"]),
    ],
)
def test_extension_templates_match_oracle_on_every_engine(db, target, names):
    assert_matches_oracle(db, target, names, 0)


def test_top_lowers_cutoff_if_first_round_is_insufficient():
    baskets = [[item] for item in range(300) for _ in range(5)] + [[1000, 1001]] * 3 + [[1, 2]] * 2
    assert get_itemset_counts(sqlmine.frequent_itemsets(baskets, top=2)) == {(1000, 1001): 3, (1, 2): 2}


def test_top_lowers_cutoff_per_group(duck):
    """The first round mines only the 50 most frequent items of a group."""
    singletons = [[item] for item in range(60) for _ in range(50)]
    groups = {count: [*singletons, *[[100, 101]] * count, *[[102, 103]] * (count - 1)] for count in (2, 9, 45, 70)}
    rows = [(group, *row) for group, baskets in groups.items() for row in flatten_baskets(baskets)]
    actual = duck.mine_itemsets(duck.create_table(rows, ["store", "tid", "item"]), per="store", top=2)
    for count in groups:
        assert get_itemset_counts([row for row in actual if row["store"] == count]) == {
            (100, 101): count,
            (102, 103): count - 1,
        }


def test_min_lift_prunes_rules_within_max_rows():
    """Items 0 to 9 are too common for a high lift, and have 57,002 confident rules. The highest lift is 49 / 11."""
    baskets = [list(range(10))] * 38 + [[20, 21]] * 11
    actual = sqlmine.association_rules(baskets, min_count=2, min_lift=49 / 11, max_rows=6000)
    assert get_rule_counts(actual) == {((20,), (21,)): (11, 11, 11), ((21,), (20,)): (11, 11, 11)}


def test_top_with_rare_consequent_stays_within_max_rows():
    """The other itemsets are more frequent than the result, and would exceed max_rows."""
    baskets = [list(range(40))] * 5 + [[0, 1, 99]] * 2
    actual = get_rule_counts(
        sqlmine.association_rules(baskets, consequent_only=[99], min_confidence=0.2, max_rows=1000)
    )
    assert actual == {(left, (99,)): (2, 7, 2) for left in [(0,), (1,), (0, 1)]}


def test_top_breaks_ties_by_length_and_items():
    result = sqlmine.frequent_itemsets([list(range(40))], top=3)
    assert result.to_arrow()["itemset"].to_pylist() == [[0, 1], [0, 2], [0, 3]]


def test_rules_without_threshold_default_to_top_100():
    baskets = generate_random_baskets(1, baskets=200, items=12)
    assert get_rule_counts(sqlmine.association_rules(baskets)) == oracle.compute_rules(baskets, top=100)


def test_top_by_value_returns_highest_value(duck):
    transaction_items = [(1, "a", 1), (1, "b", 1), (2, "a", 1), (2, "b", 1), (3, "c", 50), (3, "d", 1)]
    actual = duck.mine_itemsets(
        duck.create_table(transaction_items, ["tid", "item", "price"]), min_count=1, top=1, by="value", value="price"
    )
    assert [(row["itemset"], row["value"]) for row in actual] == [(["c", "d"], 51)]


def test_value_and_recommend_are_exact_above_bitmask_width(db):
    """Item 0 is the least frequent, and co-occurs with 130 other items."""
    baskets = [[0, n, n + 1, n + 64] for n in range(1, 67)] + [[n] for n in range(1, 131)] * 67
    transaction_items = [(tid, item, 1 + (tid + item) % 7) for tid, item in flatten_baskets(baskets)]
    source = db.create_table(transaction_items, ["tid", "item", "price"])
    values = Counter()
    for tid, basket in enumerate(baskets):
        for itemset in oracle.enumerate_subsets(basket, 1, 3):
            values[tuple(itemset)] += sum(1 + (tid + item) % 7 for item in itemset)
    actual = db.mine_itemsets(source, min_count=1, max_length=3, value="price")
    assert {tuple(row["itemset"]): row["value"] for row in actual} == values

    options = {"min_count": 1, "max_length": 3, "min_length": 3, "max_consequent": 1, "antecedent_contains": [0]}
    with sqlmine.association_rules(source, db.con, **options) as rules:
        rule_rows = rules.to_arrow().to_pylist()
        carts = [[0, n] for n in range(1, 131)] + [[n] for n in range(1, 131)] * 131
        with rules.recommend(db.create_table(flatten_baskets(carts)), top=9) as result:
            recommended = {(row["tid"], row["item"]) for row in result.to_arrow().to_pylist()}
    assert recommended == {(carts.index(rule["antecedent"]), *rule["consequent"]) for rule in rule_rows} != set()


def test_max_p_with_correction_rejects_independent_items():
    rng = random.Random(0)
    baskets = [[item for item in range(20) if rng.random() < 0.3] for _ in range(2000)]
    options = {"min_count": 20, "min_confidence": 0.35, "max_p": 0.05}
    assert len(sqlmine.association_rules(baskets, correction="none", **options)) > 50
    for correction in ("holm", "bonferroni", "bh"):
        assert len(sqlmine.association_rules(baskets, correction=correction, **options)) == 0


@pytest.mark.parametrize("mining_options", [{}, {"min_length": 3}, {"max_length": 3}, {"excludes": ["i1"]}])
def test_itemsets_rules_works_after_source_is_dropped(duck, mining_options):
    baskets = generate_random_baskets(5, baskets=300, items=8)
    source = duck.create_table(flatten_baskets(baskets))
    itemsets = sqlmine.frequent_itemsets(source, duck.con, min_count=2, **mining_options)
    duck.run_sql(f"DROP TABLE {source}")
    rule_options = {"min_confidence": 0.6, "max_p": 0.5137, "prune_redundant": True}
    assert (
        get_rule_counts(itemsets.rules(**rule_options))
        == oracle.compute_rules(baskets, min_count=2, **mining_options, **rule_options)
        != {}
    )


@pytest.mark.parametrize("mining_options", [{"kind": "closed"}, {"top": 5}, {"contains": "i1"}, {"min_length": 2}])
def test_itemsets_rules_raises_if_subsets_are_missing(duck, mining_options):
    sqlmine.frequent_itemsets(generate_random_baskets(5), duck.con, min_count=2, **mining_options).save("saved")
    with pytest.raises(sqlmine.InputError, match=next(iter(mining_options))):
        sqlmine.load("saved", duck.con).rules()


def test_loaded_itemsets_rules_uses_group_sizes(db):
    groups = {"x": generate_random_baskets(1, items=4), "y": generate_random_baskets(2, items=4)}
    source = db.create_table(
        [(g, *row) for g in groups for row in flatten_baskets(groups[g])], ["count", "tid", "item"]
    )
    with sqlmine.frequent_itemsets(source, db.con, min_support=0.2, per="count") as itemsets:
        itemsets.save(f"{source}_saved")
    with sqlmine.load(f"{source}_saved", db.con).rules(min_lift=1) as rules:
        rows = rules.to_arrow().to_pylist()
    for group, baskets in groups.items():
        expected = oracle.compute_rules(baskets, min_support=0.2, min_lift=1)
        assert get_rule_counts([row for row in rows if row["count_"] == group]) == expected


def test_recommend_matches_brute_force(db):
    for seed in db.get_seeds(6):
        baskets, carts = generate_random_baskets(seed, items=5), generate_random_baskets(seed + 100, items=6)
        with sqlmine.association_rules(
            db.create_table(flatten_baskets(baskets)), db.con, min_count=2, min_confidence=0.3
        ) as rules:
            rule_rows = rules.to_arrow().to_pylist()
            with rules.recommend(
                db.create_table(flatten_baskets(carts), ["cart", "product"]), "cart", "product", top=2
            ) as result:
                actual = result.to_arrow().to_pylist()
        rule_rows.sort(key=lambda r: (-r["confidence"], -r["lift"], len(r["antecedent"]), r["antecedent"]))
        expected = []
        for tid, cart in enumerate(carts):
            best = {}
            for rule in rule_rows:
                for item in rule["consequent"] if set(rule["antecedent"]) <= set(cart) else ():
                    if item not in cart:
                        best.setdefault(item, {name: rule[name] for name in ("confidence", "lift", "antecedent")})
            ranked = sorted(best, key=lambda item: (-best[item]["confidence"], -best[item]["lift"], item))
            expected += [{"tid": tid, "item": x, "rank": n, **best[x]} for n, x in enumerate(ranked[:2], 1)]
        assert actual == expected != []


def test_recommend_aligns_group_types_of_csv_carts(duck, tmp_path):
    transaction_items = [(1, 1, 10), (1, 1, 11), (2, 2, 10), (2, 2, 12)]
    source = duck.create_table(transaction_items, ["store", "basket", "sku"])
    rules = sqlmine.association_rules(source, duck.con, tid="basket", item="sku", per="store", min_count=1)
    (tmp_path / "carts.csv").write_text("store,basket,sku\n1,a,10\n2,b,10\n2,c,12\n2,c,10\n")
    actual = rules.recommend(tmp_path / "carts.csv").to_arrow().select(["store", "tid", "item"]).to_pylist()
    assert [tuple(row.values()) for row in actual] == [(1, "a", 11), (2, "b", 12)]


def test_recommend_applies_taxonomy_to_carts(duck):
    taxonomy = duck.create_table([("rye", "bread"), ("white", "bread")], ["item", "kind"])
    rules = sqlmine.association_rules([["rye", "jam"]] * 2, duck.con, min_count=2, taxonomy=taxonomy)
    assert rules.recommend([["white"]]).to_arrow()["item"].to_pylist() == ["jam"]
    rules.save("saved")
    with pytest.raises(sqlmine.InputError, match="taxonomy="):
        sqlmine.load("saved", duck.con).recommend([["white"]])


def test_baskets_of_loaded_result_returns_supporting_tids(db):
    baskets = generate_random_baskets(4, items=4)
    source = db.create_table(flatten_baskets(baskets))
    with sqlmine.frequent_itemsets(source, db.con, min_count=2, max_length=1, where="tid > 2") as result:
        result.save(f"{source}_saved")
    with sqlmine.load(f"{source}_saved", db.con).baskets(["i0", "i1", "i0"]) as supporting:
        expected = [tid for tid, basket in enumerate(baskets) if tid > 2 and {"i0", "i1"} <= set(basket)]
        assert supporting.to_arrow()["tid"].to_pylist() == expected != []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "lift"}, "by='lift' needs min_support"),
        ({"max_p": 0.01}, "max_p with a correction needs min_support"),
        ({"kind": "closed"}, "kind applies to itemsets"),
        ({"per": "g", "n_transactions": 9}, "n_transactions cannot go with per"),
        ({"value": "1"}, "value needs the long layout"),
        ({"measures": ["jacard"]}, "Did you mean 'jaccard'"),
        ({"min_suport": 0.1}, "Did you mean 'min_support'"),
        ({"min_support": 5}, "For 5% pass 0.05.*min_count=5"),
        ({"min_count": 0.5}, "pass min_support"),
        ({"contains": ["x"]}, "whole numbers"),
        ({"by": "value", "top": 1, "min_count": 1}, "by='value' needs value"),
        ({"by": "lfit", "top": 1, "min_count": 1}, "Did you mean 'lift'"),
        ({"max_antecedent": 1, "max_consequent": 1, "min_length": 3}, "min_length=3 leaves nothing"),
        ({"min_customers": 2}, "min_customers needs customer"),
        ({"labels": "nmae"}, "labels is neither a column of the source nor a source"),
        ({"labels": pa.table({"item": [1]})}, "labels needs two columns"),
        ({"labels": ["Tea", "Milk", 3]}, "labels must pair each item"),
        ({"bins": {"age": [30, 18]}}, "ascending order"),
    ],
)
def test_invalid_options_raise_input_error(options, message):
    with pytest.raises(sqlmine.InputError, match=message):
        sqlmine.association_rules([[1, 2]], **options)


def test_summary_reports_missing_constraint_item():
    assert "Not in the source: 'mlik'" in sqlmine.frequent_itemsets([["milk"]], min_count=1, contains="mlik").summary


def fetch_rows(result):
    with result:
        return result.to_arrow().to_pylist()


def test_labels_column_uses_most_frequent_name(db):
    for seed in db.get_seeds(5):
        rng = random.Random(seed)
        transaction_items = [
            (tid, item and int(item[1:]), rng.choice([None, " "] if item == "i0" else [None, "b", "B", "a", item]))
            for tid, item in flatten_baskets(generate_random_baskets(seed, baskets=12, items=4))
        ]
        name_counts = Counter((item, name) for _, item, name in transaction_items if name and name.strip())
        names = dict(sorted(name_counts, key=lambda pair: (-name_counts[pair], pair[1]), reverse=True))
        source = db.create_table(transaction_items, ["tid", "item", "name"])
        with sqlmine.association_rules(source, db.con, min_count=1, max_length=2, labels="name") as rules:
            assert_labelled(rules.to_arrow().to_pylist(), names)
            assert "Items with no name" in rules.summary


def test_labels_persist_in_saved_and_follow_up_results(db):
    source, names = db.create_table(flatten_baskets([[1, 2], [1, 2], [1, 3]])), {1: "Tea", 2: "Milk"}
    with sqlmine.frequent_itemsets(source, db.con, min_count=1, labels=names) as itemsets:
        itemsets.save(f"{source}_saved")
    with sqlmine.load(f"{source}_saved", db.con) as loaded, loaded.rules() as rules:
        for result in (loaded, rules):
            assert_labelled(result.to_arrow().to_pylist(), names)
        assert_labelled(fetch_rows(rules.recommend([[1], [3]])), names)


@pytest.mark.parametrize(
    ("labels", "label"),
    [
        (True, "1 + 2"),
        ({1: "Tea", 2: None}, "Tea + 2"),
        ([(1, "Tea"), (2, "Milk")], "Tea + Milk"),
        (pa.table({"code": [1.0, None, 2.5], "name": ["Tea", "None", "Half"]}), "Tea + 2"),
        (pd.Series(["Tea", None], index=[1, 2]), "Tea + 2"),
        ({}, "1 + 2"),
        ("names.csv", "Tea + Milk, whole"),
    ],
)
def test_labels_accepts_each_input_type(labels, label, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "names.csv").write_text('sku,name\n1,Tea\n2,"Milk, whole"\n')
    assert [row["label"] for row in fetch_rows(sqlmine.frequent_itemsets([[1, 2]], labels=labels))] == [label]


def test_rules_inherit_labels_of_items_below_min_length():
    names = {1: "Tea", 2: "Milk", 4: "Jam"}
    itemsets = sqlmine.frequent_itemsets([[1, 2, 3], [4, 5]], min_count=1, min_length=3, labels=names)
    rows = fetch_rows(itemsets.rules(min_length=2))
    assert_labelled(rows, names)
    assert "Jam → 5" in [row["label"] for row in rows]


def test_group_column_named_label_is_renamed_only_with_labels(duck):
    source = duck.create_table([("x", 1, "a")], ["label", "tid", "item"])
    assert duck.mine_itemsets(source, min_count=1, per="label")[0]["label"] == "x"
    (row,) = duck.mine_itemsets(source, min_count=1, per="label", labels=True)
    assert (row["label_"], row["label"]) == ("x", "a")


def test_max_antecedent_and_max_consequent_limit_passes():
    rules = sqlmine.association_rules([list(range(40))], min_count=1, max_antecedent=1, max_consequent=1, max_rows=5000)
    assert (len(rules), len(rules.passes)) == (40 * 39, 2)


def test_max_antecedent_skips_longer_antecedents():
    """All 523,250 rules are confident."""
    rules = sqlmine.association_rules([list(range(12))], min_count=1, max_antecedent=1, max_rows=30_000)
    assert len(rules) == rules.rules_checked == 12 * (2**11 - 1)


def test_max_antecedent_above_max_rows_uses_default_generator():
    baskets = [list(range(7))] + [[item for item in range(7) if item != missing_item] for missing_item in range(6)]
    options = {"min_count": 1, "max_antecedent": 4, "min_confidence": 1}
    assert get_rule_counts(sqlmine.association_rules(baskets, max_rows=1000, **options)) == oracle.compute_rules(
        baskets, **options
    )


@pytest.mark.parametrize("by", ["count", "confidence", "Jaccard", "length", "p_value", "value"])
def test_rows_are_sorted_by_ranking_column(duck, by):
    source = duck.create_table(flatten_baskets(generate_random_baskets(3, baskets=80, items=6)))
    rows = duck.mine_rules(source, min_count=2, top=150, by=by, max_p=1, correction="none", value="tid")
    actual = [row[by] for row in rows]
    assert len(set(actual)) > 1 and actual == sorted(actual, reverse=by != "p_value")


def test_summary_lists_active_thresholds():
    baskets = [[1, 2], [1, 2], [3]]
    expected = (
        "Thresholds: min_count=2, min_confidence=0.5 (the default), min_lift=1.2, max_p=0.9 with correction='holm'."
    )
    assert expected in sqlmine.association_rules(baskets, min_count=2, min_lift=1.2, max_p=0.9).summary
    assert expected in sqlmine.frequent_itemsets(baskets, min_count=2).rules(min_lift=1.2, max_p=0.9).summary
    assert "min_length=2 (the default with top)" in sqlmine.frequent_itemsets(baskets).summary


def test_empty_result_summary_names_the_cause():
    hint = "With a lower min_confidence, min_count=1 (min_support=0.2) would find some."
    assert hint in sqlmine.association_rules([[1, 2], [1], [1], [2], [2]], min_count=2).summary
    assert "none passes max_p" in sqlmine.association_rules([[1, 2], [3]], min_count=1, max_p=0.001).summary


@pytest.mark.parametrize(
    "source",
    [
        lambda: (basket for basket in [["a", "b"], ["a"], ["b", "a"]]),
        lambda: pa.table({"tid": [1, 1, 2, 3, 3], "item": list("ababa")}).to_reader(),
    ],
    ids=["generator", "arrow_reader"],
)
def test_baskets_works_on_single_use_source(source):
    itemsets = sqlmine.frequent_itemsets(source(), min_count=1)
    for result in (itemsets, itemsets, itemsets.rules()):
        assert [row["tid"] for row in fetch_rows(result.baskets(["a", "b"]))] == [1, 3]


def test_itemsets_rules_ignores_unknown_saved_parameter():
    itemsets = sqlmine.frequent_itemsets([[1, 2]], min_count=1)
    itemsets._result_table.description.parameters["dropped"] = 1
    assert len(itemsets.rules()) == 2


@pytest.mark.parametrize("name", ["value", "per", "where", "taxonomy"])
def test_itemsets_rules_rejects_source_arguments(name):
    with pytest.raises(sqlmine.InputError, match=f"{name} needs the source"):
        sqlmine.frequent_itemsets([[1, 2]], min_count=1).rules(**{name: "x"})


def test_recommend_applies_rule_bins_to_cart_attributes():
    ages = [20, 21, 60, 61]
    shop = pa.table({"basket": [1, 2, 3, 4], "item": ["cola", "cola", "tea", "tea"], "age": ages})
    rules = sqlmine.association_rules(shop, tid="basket", attributes="age", bins={"age": 2}, min_count=2, labels=True)
    carts = pa.table({"basket": [7, 8], "item": ["jam", "jam"], "age": [70, 80]})
    assert [row["item"] for row in fetch_rows(rules.recommend(carts.to_reader()))] == ["tea", "tea"]
    assert "without the attributes age" in rules.recommend(basket for basket in [["jam"]]).summary


def test_loaded_results_of_every_kind_have_labels(duck):
    shop = f"SELECT *, upper(product) AS name, order_id % 200 AS customer FROM '{ROOT}/datasets/shop.csv'"
    visits = {"source": shop, "con": duck.con, "item": "product", "labels": "name"}
    orders, carts = visits | {"tid": "order_id"}, [["pasta"], ["diapers"], []]
    rules = sqlmine.association_rules(**orders, per="store", top=3)
    sqlmine.recommender(**orders).save("model")
    results = [
        sqlmine.discover(**orders, top=3),
        sqlmine.companions(**orders, top=1),
        sqlmine.sequential_rules(**visits, customer="customer", time="day", top=3),
        sqlmine.load("model", duck.con),
        sqlmine.load("model", duck.con).recommend(carts),
        rules.recount(where="order_id > 2000"),
        rules.compare(),
    ]
    for result in results:
        result.save("saved", replace=True)
        rows = fetch_rows(sqlmine.load("saved", duck.con))
        columns = {"itemset", "antecedent", "consequent", "item", "companion", "because"} & rows[0].keys()
        assert columns
        for row, column in product(rows, columns):
            codes = row[column]
            names = [code.upper() for code in codes] if isinstance(codes, list) else codes and codes.upper()
            assert row[f"{column}_label"] == names
