"""The recommender with customers' histories, against its definitions."""

import random
import re
from collections import Counter, defaultdict
from statistics import fmean

import pyarrow as pa
import pytest
from click.testing import CliRunner

import sqlmine
from sqlmine import InputError
from sqlmine.cli import cli

COLUMNS = ("store", "customer", "day", "item")
VISITS = {"customer": "customer", "time": "day", "item": "item"}


def fetch_rows(result):
    with result:
        return result.to_arrow().to_pylist()


def generate_rows(seed, customer_count, stores=("north",)):
    """Each customer buys three favorites often, and each even item brings the next odd one."""
    generator, rows = random.Random(seed), []
    for store in stores:
        for customer in range(customer_count):
            favorites = generator.sample(range(0, 40, 2), 3)
            for day in range(generator.randint(1, 6), 8):
                items = [*generator.sample(favorites, 2), generator.randrange(0, 40, 2)]
                items += [item + 1 for item in items if generator.random() < 0.5]
                rows += [(store, customer, day, item) for item in items]
    return rows


def convert_to_table(rows):
    return pa.table(list(zip(*rows, strict=True)), names=COLUMNS)


def compute_scores(rows, model):
    """{customer: {item: next-basket score}} for one store, with the settings in the model's summary."""
    pattern = r"decay ([\d.]+), repeat exponent ([\d.]+), popularity (\d+(?:\.\d+)?)"
    decay, exponent, popularity = map(float, re.search(pattern, " ".join(str(model).split())).groups())
    visits = defaultdict(lambda: defaultdict(set))
    for _, customer, day, item in rows:
        visits[customer][day].add(item)
    histories = {customer: [days[day] for day in sorted(days, reverse=True)] for customer, days in visits.items()}
    recent = [basket for baskets in histories.values() for basket in baskets[:3]]
    scores = defaultdict(dict)
    for item in {row[3] for row in rows}:
        counts = [sum(item in basket for basket in baskets) for baskets in histories.values()]
        repeat_rate = (sum(count > 1 for count in counts) + 1) / (sum(count > 0 for count in counts) + 10)
        for customer, baskets in histories.items():
            decayed = sum(decay**age for age, basket in enumerate(baskets) if item in basket)
            scores[customer][item] = decayed * repeat_rate**exponent + popularity * fmean(item in b for b in recent)
    return scores


def assert_top_scores(rows, expected, top):
    assert [row["score"] for row in rows] == pytest.approx(sorted(expected.values(), reverse=True)[:top], abs=1e-4)
    assert [row["score"] for row in rows] == pytest.approx([expected[row["item"]] for row in rows], abs=1e-4)


@pytest.mark.parametrize("db", ["duck", "postgres"], indirect=True)
@pytest.mark.parametrize(("customer_count", "stores"), [(6, ("north",)), (20, ("north", None))])
def test_next_baskets_match_definition(db, customer_count, stores):
    rows = generate_rows(1, customer_count, stores)
    source = db.create_table([*rows, ("north", None, 1, 0), ("north", 0, None, 0)], COLUMNS)
    with sqlmine.recommender(source, db.con, **VISITS, per="store" if len(stores) > 1 else None) as model:
        actual = fetch_rows(model.recommend_next_basket(top=7))
        for store in stores:
            for customer, expected in compute_scores([row for row in rows if row[0] == store], model).items():
                own_rows = [row for row in actual if (row.get("store", store), row["customer"]) == (store, customer)]
                assert_top_scores(own_rows, expected, 7)
    assert not db.list_temp_tables()


def test_saved_model_scores_carts_and_measures_recall(db):
    rows = generate_rows(2, 40)
    earlier = [row for row in rows if row[2] < 6]
    source, name = db.create_table(rows, COLUMNS), db.generate_table_name()
    with sqlmine.recommender(source, db.con, **VISITS, where="day < 6") as trained:
        trained.save(name)
        scores, summary = compute_scores(earlier, trained), " ".join(str(trained).split())
        rules = [row for row in trained.to_arrow().to_pylist() if row["antecedent"] is not None]
    boost, offset = map(float, re.search(r"boost ([\d.]+), offset (\d+(?:\.\d+)?)", summary).groups())
    with sqlmine.load(name, db.con) as model:
        carts = db.create_table([(1, 3, 4), (1, 3, 10), (2, 999, 4)], ("tid", "buyer", "item"))
        actual = fetch_rows(model.recommend(carts, customer="buyer", top=6))
        (metrics,) = fetch_rows(model.evaluate_next_basket(source, top=4, where="day >= 6"))
        predicted = fetch_rows(model.recommend_next_basket(range(40), top=4))
    for tid, cart, history in [(1, {4, 10}, scores[3]), (2, {4}, dict.fromkeys(scores[3], 0))]:
        expected = {}
        for item in history.keys() - cart:
            weight = sum(rule["weight"] for rule in rules if rule["antecedent"] in cart and rule["consequent"] == item)
            expected[item] = weight + history[item] * (boost * weight + offset)
        assert_top_scores([row for row in actual if row["tid"] == tid], expected, 6)

    baskets = [{row[3] for row in rows if row[1:3] == (customer, 6)} for customer in range(40)]
    sales, counts = Counter(row[3] for row in set(earlier)), Counter((row[1], row[3]) for row in set(earlier))
    best_sellers = sorted(sales, key=lambda item: (-sales[item], item))

    def compute_recalls(get_items):
        return [len(basket & set(get_items(customer)[:4])) / len(basket) for customer, basket in enumerate(baskets)]

    recalls = compute_recalls(lambda customer: [row["item"] for row in predicted if row["customer"] == customer])
    assert metrics == pytest.approx(
        {
            "customers": 40,
            "recall": fmean(recalls),
            "hit_rate": fmean(map(bool, recalls)),
            "own_history_recall": fmean(compute_recalls(lambda c: sorted(best_sellers, key=lambda i: -counts[c, i]))),
            "best_seller_recall": fmean(compute_recalls(lambda _: best_sellers)),
        }
    )


def test_tuning_shortens_history_if_favorites_change():
    rows = [
        ("north", customer, day, 100 * customer + item + (50 if day > 5 else 0))
        for customer in range(40)
        for day in range(9)
        for item in range(10)
    ]
    with sqlmine.recommender(convert_to_table(rows), **VISITS) as model:
        assert {row["item"] for row in fetch_rows(model.recommend_next_basket(0))} == set(range(50, 60))


@pytest.mark.parametrize("time", ["day", "day + 1"])
def test_history_improves_cart_completion(time):
    source = convert_to_table(generate_rows(3, 300))
    with sqlmine.recommender(source, **VISITS | {"time": time}, where="day < 7") as model:
        (cart_alone,), (combined,) = (
            fetch_rows(model.evaluate(source, top=2, where="day = 7", customer=name)) for name in (None, "customer")
        )
        (metrics,) = fetch_rows(model.evaluate_next_basket(source, where="day = 7"))
    assert cart_alone["baskets"] == combined["baskets"] == metrics["customers"] == 300
    assert combined["hit_rate"] > cart_alone["hit_rate"]


def test_tid_separates_baskets_at_one_time():
    source = pa.table({"tid": [1, 2, 3], "customer": [7.0, 7.0, None], "day": [1, 1, 1], "item": ["a", "b", "c"]})
    with sqlmine.recommender(source, tid="tid", **VISITS, labels={"b": "bread"}) as model:
        actual = fetch_rows(model.recommend_next_basket(["7", "8"], top=1))
        assert [(row["customer"], row["item_label"]) for row in actual] == [("7", "bread"), ("8", "a")]
        assert not fetch_rows(model.recommend_next_basket([]))
        with pytest.raises(InputError, match="not a table"):
            model.recommend_next_basket(source)
        with pytest.raises(InputError, match="more than one customer"):
            model.recommend(pa.table({"tid": [1, 1], "customer": [7, 8], "item": ["a", "b"]}), customer="customer")


def test_invalid_arguments_raise_input_error():
    source = convert_to_table(generate_rows(4, 3))
    for arguments, message in [({"time": None}, "needs time"), ({"time": "store || 'x'"}, "time must be")]:
        with pytest.raises(InputError, match=message):
            sqlmine.recommender(source, **VISITS | arguments)
    with sqlmine.recommender(source, tid=["customer", "day"], item="item") as model:
        assert "customer" not in model.to_arrow().column_names
        with pytest.raises(InputError, match="has no customers"):
            model.recommend_next_basket()
        with pytest.raises(InputError, match="has no customers"):
            model.recommend(source, customer="customer")


def test_commands_use_saved_model(tmp_path):
    database, source = str(tmp_path / "shop.duckdb"), tmp_path / "visits.csv"
    pytest.importorskip("duckdb").connect(database).close()
    source.write_text("customer,day,item\nann,1,tea\nann,2,tea\nbob,1,jam\n")

    def run_command(*arguments):
        return CliRunner().invoke(cli, [*map(str, arguments), "--db", database], catch_exceptions=False).output

    run_command("recommender", source, "--customer", "customer", "--time", "day", "--item", "item", "--into", "model")
    assert re.search(r"bob\W+jam", run_command("recommend-next-basket", "model", "--top", "1"))
    assert "ann" not in run_command("recommend-next-basket", "model", "bob")
    assert "own_history_recall" in run_command("evaluate-next-basket", "model", source)
    assert "jam" in run_command("recommend", "model", source, "--customer", "customer")
