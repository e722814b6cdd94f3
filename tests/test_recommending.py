"""Companions, the recommender and evaluate, against their definitions."""

import hashlib
import random
from collections import Counter, defaultdict
from itertools import permutations
from math import sqrt

import oracle
import pytest

import sqlmine
from sqlmine import InputError, LimitError

SCORES = {
    "count": lambda pair_count, a, c, n: pair_count,
    "confidence": lambda pair_count, a, c, n: pair_count / a,
    "lift": lambda pair_count, a, c, n: pair_count * n / (a * c),
    "jaccard": lambda pair_count, a, c, n: pair_count / (a + c - pair_count),
    "doc": lambda pair_count, a, c, n: pair_count / a - (c - pair_count) / (n - a) if n > a else None,
    None: lambda pair_count, a, c, n: (pair_count - sqrt(pair_count) - a * c / n) / sqrt(a * c / n * sqrt(a * c / n)),
}
COLUMNS = ("store", "tid", "item")


def fetch_rows(result):
    with result:
        return result.to_arrow().to_pylist()


def generate_stores(seed, grouped=True):
    """{store: baskets}, where one store has no name."""
    names = ("north", None) if grouped else (None,)
    return {name: oracle.generate_random_baskets(10 * seed + n) for n, name in enumerate(names)}


def convert_to_rows(stores):
    rows = [(store, *row) for store, baskets in stores.items() for row in oracle.flatten_baskets(baskets)]
    return [*rows, ("north", None, "i0")]


def compute_companions(baskets, top, min_count, by):
    counts = Counter(item for basket in baskets for item in set(basket))
    pairs = Counter(pair for basket in baskets for pair in permutations(set(basket), 2))
    actual = []
    for item in counts:
        scored = [
            (SCORES[by](pair_count, counts[item], counts[other], len(baskets)), pair_count, other)
            for (one, other), pair_count in pairs.items()
            if one == item and pair_count >= min_count
        ]
        eligible = [row for row in scored if by or row[0] > 0]
        eligible.sort(key=lambda row: (row[0] is None, -(row[0] or 0), -row[1], row[2]))
        for rank, (score, pair_count, other) in enumerate(eligible[:top], start=1):
            lift = pair_count * len(baskets) / (counts[item] * counts[other])
            actual.append((item, other, rank, pair_count, pair_count / counts[item], lift, score))
    return actual


def test_companions_equals_brute_force_on_random_baskets(db):
    for seed in db.get_seeds(36):
        rng, grouped = random.Random(seed), seed % 2 == 0
        stores = generate_stores(seed, grouped)
        if seed % 5 == 4:
            stores = {store: [[*basket, "bag"] for basket in baskets] for store, baskets in stores.items()}
        options = {"top": rng.choice([1, 2, 3, 10**9]), "min_count": rng.randint(1, 4), "by": rng.choice(list(SCORES))}
        table = db.create_table(convert_to_rows(stores), COLUMNS)
        actual = fetch_rows(sqlmine.companions(table, db.con, per="store" if grouped else None, **options))
        expected = [
            (store, *row) for store, baskets in stores.items() for row in compute_companions(baskets, **options)
        ]
        assert Counter((row.pop("store", None), *row.values()) for row in actual) == Counter(expected), seed


def compute_default_weights(baskets, top):
    """The rule weights of a recommender with too few baskets for tuning."""
    count, weighted_count = Counter(), Counter()
    for basket in map(set, baskets):
        for key in (*basket, *permutations(basket, 2)):
            count[key] += 1
            weighted_count[key] += 65536 // (len(basket) + 4) / 4096
    rules = defaultdict(list)
    for a, c in (key for key in count if isinstance(key, tuple) and count[key] >= 2):
        confidence = (weighted_count[a, c] - weighted_count[a] * count[c] / len(baskets) / 2) / (weighted_count[a] + 20)
        if confidence > 0:
            rules[a].append((-confidence * (100 / weighted_count[c]) ** 0.1, -count[a, c], c))
    return {
        (a, c): (-score) ** 1.5 / sqrt(rank)
        for a, actual in rules.items()
        for rank, (score, _, c) in enumerate(sorted(actual)[:top], start=1)
    }


def compute_completions(model, cart, top):
    """`model` holds the rows of a recommender's table."""
    sales = {row["consequent"]: row["count"] for row in model if row["antecedent"] is None}
    by_sales = sorted(sales, key=lambda item: (-sales[item], item))
    scores = defaultdict(dict)
    for row in model:
        if row["antecedent"] in cart:
            scores[row["consequent"]][row["antecedent"]] = row["weight"]
    ranked = sorted((item for item in by_sales if item not in cart), key=lambda item: -sum(scores[item].values()))
    return [
        (
            item,
            rank,
            sum(scores[item].values()),
            max(by_sales, key=lambda a: scores[item].get(a, 0)) if scores[item] else None,
        )
        for rank, item in enumerate(ranked[:top], start=1)
    ]


def test_recommender_sums_rule_weights_and_pads_with_popular_items(db):
    for seed in db.get_seeds(16):
        rng, grouped = random.Random(seed), seed % 2 == 0
        stores, top, rule_limit = generate_stores(seed, grouped), rng.choice([1, 3, 10**9]), rng.choice([1, 2, 15])
        carts = {
            store: [*baskets[:8], [], ["unheard of"]] for store, baskets in generate_stores(seed + 100, grouped).items()
        }
        table = db.create_table(convert_to_rows(stores), COLUMNS)
        with sqlmine.recommender(table, db.con, per="store" if grouped else None, top=rule_limit) as model:
            rules = model.to_arrow().to_pylist()
            actual = fetch_rows(model.recommend(db.create_table(convert_to_rows(carts), COLUMNS), top=top))
        expected = []
        for store, baskets in stores.items():
            own = [row for row in rules if row.get("store") == store]
            for row in own:
                matches = [basket for basket in baskets if row["antecedent"] in (None, *basket)]
                count = sum(row["consequent"] in basket for basket in matches)
                assert (row["count"], row["confidence"]) == (count, count / len(matches))
                assert 0 < row["weight"] <= 1 and count >= 2 if row["antecedent"] else row["weight"] == 0
            assert {row["consequent"] for row in own if row["antecedent"] is None} == set().union(*baskets)
            weights = {(row["antecedent"], row["consequent"]): row["weight"] for row in own if row["antecedent"]}
            assert weights == pytest.approx(compute_default_weights(baskets, rule_limit), abs=1e-9), seed
            for tid, cart in enumerate(carts[store]):
                expected += [(store, tid, *row) for row in compute_completions(own, cart, top)]
        assert Counter((row.pop("store", None), *row.values()) for row in actual) == Counter(expected), seed


def select_hidden_item(seed, tid, basket):
    return min(basket, key=lambda item: hashlib.md5(f"{seed}:{tid}:{item}".encode()).hexdigest())


def recommend_by_rules(rules, cart, top):
    best = {}
    for rule in rules:
        for item in set(rule["consequent"]) - cart if set(rule["antecedent"]) <= cart else ():
            best[item] = min(best.get(item, (0, 0)), (-rule["confidence"], -rule["lift"]))
    return sorted(best, key=lambda item: (best[item], item))[:top]


@pytest.mark.parametrize("kind", ["recommender", "rules"])
def test_evaluate_equals_brute_force_on_random_baskets(db, kind):
    for seed in db.get_seeds(8):
        grouped, top = seed % 2 == 0, 1 + seed % 3
        stores, later = generate_stores(seed, grouped), generate_stores(seed + 50, grouped)
        table, per = db.create_table(convert_to_rows(stores), COLUMNS), "store" if grouped else None
        options = {"min_count": 3, "min_confidence": 0.6, "max_length": 3} if kind == "rules" else {}
        mine = sqlmine.association_rules if kind == "rules" else sqlmine.recommender
        with mine(table, db.con, per=per, **options) as model:
            rules = model.to_arrow().to_pylist()
            actual = fetch_rows(model.evaluate(db.create_table(convert_to_rows(later), COLUMNS), top=top, seed=seed))
        cases = []
        for store, baskets in later.items():
            own = [row for row in rules if row.get("store") == store]
            sales = Counter(item for basket in stores[store] for item in set(basket))
            for tid, basket in enumerate(map(set, baskets)):
                if len(basket) >= 2:
                    hidden = select_hidden_item(seed, tid, basket)
                    cart = basket - {hidden}
                    offered = (
                        recommend_by_rules(own, cart, top)
                        if options
                        else [r[0] for r in compute_completions(own, cart, top)]
                    )
                    best_sellers = sorted(sales.keys() - cart, key=lambda item: (-sales[item], item))[:top]
                    cases.append((hidden in offered, bool(offered), hidden in best_sellers))
        rates = [sum(column) / len(cases) for column in zip(*cases, strict=True)]
        assert [list(row.values()) for row in actual] == [[len(cases), *rates]], seed


def generate_skewed_baskets(seed, count, pairs=0.0):
    """Items are sampled independently; then each adds its partner item with probability `pairs`."""
    rng, items = random.Random(seed), range(150)
    drawn = [rng.choices(items, [1 / (item + 2) for item in items], k=rng.randint(2, 5)) for _ in range(count)]
    return [basket + [149 - item for item in basket if rng.random() < pairs] for basket in drawn]


def test_recommender_weights_are_independent_of_engine_and_row_order(db, duck):
    rows = oracle.flatten_baskets(generate_skewed_baskets(1, 400, pairs=0.4))
    expected = fetch_rows(sqlmine.recommender(duck.create_table(rows), duck.con))
    random.Random(0).shuffle(rows)
    actual = fetch_rows(sqlmine.recommender(db.create_table(rows + rows[:50]), db.con))
    assert [row.pop("weight") for row in actual] == pytest.approx([row.pop("weight") for row in expected], abs=1e-9)
    assert actual == expected and actual[0]["antecedent"] + actual[0]["consequent"] == 149


@pytest.mark.parametrize("pairs", [0, 0.3])
def test_recommender_uses_rules_only_if_they_beat_popularity_baseline(pairs):
    with sqlmine.recommender(generate_skewed_baskets(1, 3000, pairs)) as model:
        (metrics,) = fetch_rows(model.evaluate(generate_skewed_baskets(2, 3000, pairs)))
        assert ("no better than best-sellers" in model.summary) == (not pairs)
    assert metrics["served"] == 1
    assert metrics["hit_rate"] >= metrics["best_seller_hit_rate"] + (0.1 if pairs else 0)


def test_loaded_recommender_returns_labels_for_carts_of_another_type(db, tmp_path):
    names = {1: "Tea", 2: "Milk", 3: "Jam"}
    baskets = [[1, 2]] * 3 + [[3]] * 4 + [[4]]
    table = db.create_table(
        [(*row, names.get(row[1])) for row in oracle.flatten_baskets(baskets)], ("tid", "item", "name")
    )
    with sqlmine.recommender(table, db.con, labels="name") as model:
        model.save(f"{table}_model")
    carts = tmp_path / "carts.csv"
    carts.write_text("tid,item\na,1\na,gift card\n")
    with sqlmine.load(f"{table}_model", db.con) as loaded:
        actual = fetch_rows(loaded.recommend(carts, top=3))
        carts.write_text("tid,item\na,1\na,2\nb,x\nb,y\n")
        (metrics,) = fetch_rows(loaded.evaluate(carts, top=1))
    assert [(row["item"], row["item_label"], row["because"], row["because_label"]) for row in actual] == [
        (2, "Milk", 1, "Tea"),
        (3, "Jam", None, None),
        (4, "4", None, None),
    ]
    assert metrics == {"baskets": 2, "hit_rate": 0.5, "served": 1, "best_seller_hit_rate": 0}


def test_evaluate_on_loaded_rules_reports_source_of_baseline(duck):
    with sqlmine.association_rules([["a", "b"]] * 3, duck.con) as rules:
        rules.save("saved")
        with rules.evaluate([["a", "b"]]) as metrics:
            assert "these baskets" not in metrics.summary
    with sqlmine.load("saved", duck.con) as loaded, loaded.evaluate([["a", "b"]]) as metrics:
        assert "best-sellers are those of these baskets" in metrics.summary
    assert duck.list_temp_tables() == []


def test_recommender_uses_attributes_only_as_antecedents(duck):
    rows = [(tid, "young" if tid < 4 else "old", item) for tid in range(9) for item in ("cola" if tid < 4 else "tea",)]
    table = duck.create_table([*rows, (9, "old", "tea"), (9, "old", "cake")], ("tid", "age", "item"))
    with sqlmine.recommender(table, duck.con, attributes="age") as model:
        carts = duck.create_table([(1, "young", "cake")], ("tid", "age", "item"))
        actual = fetch_rows(model.recommend(carts))
        assert fetch_rows(model.evaluate(table))[0]["baskets"] == 1
    assert [(row["item"], row["because"]) for row in actual] == [("cola", "age=young"), ("tea", None)]


def test_excludes_removes_items_from_companions_and_recommendations():
    baskets = [["tea", "milk", "bag"]] * 3 + [["bag", "jam"]] * 9
    with sqlmine.recommender(baskets, excludes=["bag", "typo"]) as model:
        assert [row["item"] for row in fetch_rows(model.recommend([["tea"]]))] == ["milk", "jam"]
        assert "'typo'" in model.summary
    actual = fetch_rows(sqlmine.companions(baskets, excludes="bag", by="count", measures="cosine"))
    assert [(row["item"], row["companion"], row["cosine"]) for row in actual] == [
        ("milk", "tea", 1),
        ("tea", "milk", 1),
    ]


def test_recommender_counts_no_pairs_above_max_basket_length():
    with sqlmine.recommender([list(range(50_000)), [1, 2], [1, 2]], max_rows=100_000) as model:
        assert len(model) == 50_000 + 2 and "1 basket(s) of over 2,000 items" in model.summary


def test_recommend_partitions_carts_under_low_memory_limit(duck):
    baskets = generate_skewed_baskets(3, 1500, pairs=0.3)
    actual = []
    for limit in (None, "1MB"):
        with sqlmine.recommender(baskets, duck.con, memory_limit=limit) as model, model.recommend(baskets) as result:
            actual.append((model.to_arrow(), result.to_arrow(), len(result.statements)))
    assert actual[0][:2] == actual[1][:2] and actual[0][2] < actual[1][2]


def test_companions_with_large_top_fits_memory_limit():
    baskets = [[n, n + 1] for n in range(20_000)]
    assert (
        len(fetch_rows(sqlmine.companions(baskets, top=10**6, min_count=1, by="count", memory_limit="300MB"))) == 40_000
    )


def test_companions_and_recommender_raise_limit_error_above_max_rows():
    baskets = [list(range(300))] * 2
    for call in (sqlmine.companions, sqlmine.recommender):
        with pytest.raises(LimitError, match="pairs"):
            call(baskets, max_rows=1000)
    with sqlmine.recommender(baskets) as model, pytest.raises(LimitError, match="Lower top"):
        model.recommend([[n] for n in range(100)], top=200, max_rows=1000)


def test_invalid_arguments_raise_input_error_naming_the_cause():
    baskets = [["a", "b"]] * 2
    for call, options, message in [
        (sqlmine.companions, {"by": "lfit"}, "Did you mean 'lift'"),
        (sqlmine.companions, {"top": 0}, "top must be"),
        (sqlmine.companions, {"max_length": 3}, "max_length does not apply to companions"),
        (sqlmine.recommender, {"min_support": 0.1}, "min_support does not apply to a recommender"),
    ]:
        with pytest.raises(InputError, match=message):
            call(baskets, **options)
    with sqlmine.recommender(baskets) as model:
        with pytest.raises(InputError, match="two or more items"):
            model.evaluate([["a"], ["b", "b"]])
        with pytest.raises(InputError, match="seed must be an integer"):
            model.evaluate(baskets, seed=0.5)


def test_source_without_pairs_gives_empty_result_with_note(duck):
    table = duck.create_table([(1, "a"), (2, None)])
    with sqlmine.companions(table, duck.con) as result:
        assert len(result) == 0 and "No pair" in result.summary
    with sqlmine.recommender(table, duck.con, where="tid > 5") as model, model.recommend(table) as result:
        assert len(model) == len(result) == 0 and "Served 0 of 2 carts" in result.summary


@pytest.mark.parametrize("name", ["groceries.csv", "retail.dat", "online_retail.parquet"])
def test_companions_are_not_dominated_by_one_item_on_public_data(public_data, name):
    columns = {"tid": "InvoiceNo", "item": "StockCode"} if name.startswith("online") else {"layout": "baskets"}
    actual = fetch_rows(sqlmine.companions(public_data / name, **columns))
    lists = len({row["item"] for row in actual})
    assert max(Counter(row["companion"] for row in actual).values()) <= lists / 4


def test_recommender_beats_popularity_baseline_on_later_public_baskets(public_data):
    path, sold = public_data / "online_retail.parquet", "Quantity > 0 AND UnitPrice > 0 AND InvoiceDate"
    with sqlmine.recommender(path, tid="InvoiceNo", item="StockCode", where=f"{sold} < '2011-11-10'") as model:
        (metrics,) = fetch_rows(model.evaluate(path, where=f"{sold} >= '2011-11-10'"))
    assert metrics["hit_rate"] > 0.28 and metrics["best_seller_hit_rate"] < 0.04
