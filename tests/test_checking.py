"""`customer`, `value`, `recount` and `compare`, against brute force and SciPy."""

import math
import random
from collections import defaultdict
from decimal import Decimal
from itertools import combinations

import duckdb
import oracle
import pyarrow as pa
import pytest
from click.testing import CliRunner
from conftest import ROOT
from scipy import stats

import sqlmine
from sqlmine import InputError
from sqlmine.cli import cli
from sqlmine.extensions import value_bounds

COLUMNS = ("tid", "item", "shop", "half", "who", "price")
SHOP = {"tid": "order_id", "item": "product"}
TAXONOMY = {"item": [f"i{n}" for n in range(4)], "aisle": ["a", "a", "b", "b"]}
# Spark takes seconds for each run, and the other tests reach most of the same SQL there.
without_spark = pytest.mark.parametrize("db", ["duck", "postgres"], indirect=True)


def generate_shop_rows(seed, shops=("north", "south", None)):
    """Tids repeat from shop to shop. A few baskets have no customer, and with odd seeds a few have two."""
    rng, rows = random.Random(seed), []
    for number, shop in enumerate(shops):
        for tid, basket in enumerate(
            oracle.generate_random_baskets(seed * 7 + number, baskets=rng.randint(20, 40), items=6)
        ):
            customer = rng.choice([None, 0, 0, 0, *range(8)])
            for item in [x for x in basket if tid % 2 == 0 or x != "i5"] or [None]:
                row_customer = 99 if seed % 2 and rng.random() < 0.1 else customer
                price = rng.choice([None, -9.5, 0.1, 0.7, 3.0, 3.0]) if rng.random() < 0.98 else 400.0
                rows.append((tid, item, shop, tid % 2, row_customer, price))
    return rows


def group_baskets(rows, taxonomy=False):
    """{shop: [basket]}, where a basket is a list of (item, customer, price)."""
    actual = defaultdict(lambda: defaultdict(list))
    aisles = dict(zip(*TAXONOMY.values(), strict=True)) if taxonomy else {}
    for tid, item, shop, _, customer, price in rows:
        actual[shop][tid].append((item, customer, price))
        if item in aisles:
            actual[shop][tid].append((f"aisle={aisles[item]}", customer, price))
    return defaultdict(list, {shop: list(baskets.values()) for shop, baskets in actual.items()})


def get_sides(row):
    return tuple(tuple(row[side]) for side in ("itemset", "antecedent", "consequent") if side in row)


def filter_baskets(baskets, items):
    return [basket for basket in baskets if set(items) <= {item for item, _, _ in basket}]


def divide_or_none(numerator, denominator):
    return numerator / denominator if denominator else None


def check_row(row, baskets):
    """Compares each column of `row` that follows from `baskets` with its definition."""
    full_itemset = sum(get_sides(row), ())
    actual, n = filter_baskets(baskets, full_itemset), len(baskets)
    expected = {
        "count": len(actual),
        "support": divide_or_none(len(actual), n),
        "customers": len({customer for basket in actual for _, customer, _ in basket} - {None}),
        "value": math.fsum(price or 0 for basket in actual for item, _, price in basket if item in full_itemset),
    }
    if "antecedent" in row:
        a, c = (len(filter_baskets(baskets, side)) for side in get_sides(row))
        expected |= {"antecedent_count": a, "consequent_count": c, "confidence": divide_or_none(len(actual), a)}
        expected |= {
            "lift": divide_or_none(len(actual) * n, a * c),
            "jaccard": divide_or_none(len(actual), a + c - len(actual)),
        }
        assert (row["conviction"] is None) == (a == 0)
    assert {name: row[name] for name in expected if name in row} == {k: v for k, v in expected.items() if k in row}


def fetch_rows(result):
    with result:
        return result.to_arrow().to_pylist()


def mine_patterns(db, target, source, **options):
    call = sqlmine.association_rules if target == "rules" else sqlmine.frequent_itemsets
    return call(source, db.con, **options)


def select_top_k(rows, by, top):
    ranked = defaultdict(list)
    for row in sorted(rows, key=lambda row: (-row[by], len(sum(get_sides(row), ())), get_sides(row))):
        ranked[row["shop"]].append(row)
    return [row for group in ranked.values() for row in group[:top]]


def get_sorted_keys(rows):
    return sorted((str(row.get("shop")), get_sides(row)) for row in rows)


CUSTOMER_CASES = [
    ("rules", {"min_count": 2, "max_length": 3}),
    ("itemsets", {"min_count": 2, "kind": "maximal"}),
    ("itemsets", {"min_count": 1, "kind": "closed", "contains": ["i1"]}),
    ("rules", {"min_count": 2, "max_p": 1, "correction": "bh", "prune_redundant": True}),
    ("itemsets", {"min_count": 3, "taxonomy": pa.table(TAXONOMY), "labels": True}),
    ("itemsets", {"min_count": 1, "kind": "generators"}),
]


@without_spark
def test_customer_counts_match_brute_force(db):
    for seed in db.get_seeds(6):
        rows, (target, options) = generate_shop_rows(seed), CUSTOMER_CASES[seed]
        table, baskets = db.create_table(rows, COLUMNS), group_baskets(rows, "taxonomy" in options)
        options = {"per": "shop", "customer": "who", "min_length": 2, **options}
        all_rows = fetch_rows(mine_patterns(db, target, table, **options))
        for row in all_rows:
            check_row(row, baskets[row["shop"]])
        by = ("count", "customers")[seed % 2]
        qualifying = [row for row in all_rows if row["customers"] >= 4]
        assert 0 < len(qualifying) < len(all_rows)
        top_rows = fetch_rows(mine_patterns(db, target, table, min_customers=4, top=3, by=by, **options))
        assert get_sorted_keys(top_rows) == get_sorted_keys(select_top_k(qualifying, by, 3))


def test_min_customers_without_threshold_can_return_empty_result(duck):
    table = duck.create_table([(tid, item, tid % 3) for tid in range(9) for item in range(40)], ("tid", "item", "who"))
    with sqlmine.association_rules(table, duck.con, customer="who", min_customers=10) as result:
        assert len(result) == 0
    with pytest.raises(InputError, match="min_customers needs customer"):
        duck.mine_rules(table, min_customers=2)


@without_spark
def test_top_by_value_matches_brute_force(db, monkeypatch):
    monkeypatch.setattr(value_bounds, "SEEDS_PER_RESULT", 1)
    monkeypatch.setattr(value_bounds, "MIN_PRUNING_RATIO", 1)
    for seed in db.get_seeds(6):
        rows = generate_shop_rows(seed, ["north", None][: 2 - seed % 2])
        rows = [(*row[:-1], -abs(row[-1] or 0)) for row in rows] if seed == 4 else rows
        table, baskets = db.create_table(rows, COLUMNS), group_baskets(rows)
        target = ("itemsets", "rules")[seed % 3 == 1]
        options = {"per": "shop", "value": "price", "min_count": 1, "min_length": 2, "max_length": 3}
        with mine_patterns(db, target, table, top=2, by="value", **options) as result:
            assert any("upper_bound" in statement for statement in result.statements)
            top_rows = result.to_arrow().to_pylist()
        all_rows = fetch_rows(mine_patterns(db, target, table, **options))
        for row in top_rows + all_rows:
            check_row(row, baskets[row["shop"]])
        assert get_sorted_keys(top_rows) == get_sorted_keys(select_top_k(all_rows, "value", 2))


@without_spark
@pytest.mark.parametrize("repeats", [False, True])
def test_value_with_fixed_item_prices_matches_brute_force(db, repeats):
    rows = [(tid, item, "all", 0, 0, item * 3 - 4) for tid in range(12) for item in range(3) if (tid + item) % 4]
    if repeats:
        rows.append(rows[0])
    for row in db.mine_itemsets(db.create_table(rows, COLUMNS), min_count=1, value="price"):
        check_row(row, group_baskets(rows)["all"])


@without_spark
def test_value_of_decimal_column_is_decimal(db):
    table = db.create_table([(1, "a", 1), (1, "b", 2), (2, "a", 7), (2, "b", None)], ("tid", "item", "cents"))
    (row,) = db.mine_itemsets(table, min_count=1, min_length=2, value="CAST(cents AS DECIMAL(9, 0)) * 0.01")
    assert row["value"] == Decimal("0.10")
    if db.name == "postgres":
        with pytest.raises(InputError, match="value is nan"):
            db.mine_itemsets(table, value="CASE WHEN cents = 2 THEN CAST('NaN' AS NUMERIC) ELSE 1 END")


def test_float_value_is_independent_of_row_order_and_thread_count():
    lines = "SELECT n // 4 AS tid, hash(n) % 5 AS item, sin(n) * 10 ** (n % 7) AS price FROM range(260000) AS r(n)"
    actual = []
    for threads, order in ((1, "tid"), (4, "price")):
        with duckdb.connect(config={"threads": threads}) as con:
            con.execute(f"CREATE TABLE t AS {lines} ORDER BY {order}")
            actual.append(fetch_rows(sqlmine.frequent_itemsets("t", con, min_count=1, value="price")))
    assert actual[0] == actual[1] and len(actual[0]) == 30


@without_spark
def test_recount_equals_brute_force(db):
    for seed in db.get_seeds(4):
        rows = [row for row in generate_shop_rows(seed) if row[3] == 0 or row[2] != "south"]
        table, target, with_taxonomy = db.create_table(rows, COLUMNS), ("rules", "itemsets")[seed % 2], seed == 2
        options = {"per": "shop", "where": "half = 0", "min_count": 2, "max_length": 3}
        options |= {"measures": ["jaccard"]} if target == "rules" else {"customer": "who", "value": "price"}
        options |= {"taxonomy": pa.table(TAXONOMY), "labels": True} if with_taxonomy else {}
        with mine_patterns(db, target, table, **options) as first:
            old = {(row["shop"], get_sides(row)): row for row in first.to_arrow().to_pylist()}
            new = fetch_rows(first.recount(where="half = 1"))
        assert get_sorted_keys(new) == get_sorted_keys(old.values())
        assert {row["count"] > 0 for row in new} == {False, True}
        baskets = group_baskets([row for row in rows if row[3] == 1], with_taxonomy)
        for row in new:
            check_row(row, baskets[row["shop"]])
            previous_row = old[row["shop"], get_sides(row)]
            retained = {
                f"was_{name}": previous_row[name]
                for name in ("count", "support", "confidence", "lift", "adjusted_lift", "value")
                if name in previous_row
            }
            assert row.keys() == previous_row.keys() | retained.keys() and retained.items() <= row.items()


def test_recount_of_loaded_result_casts_source_types(db, tmp_path):
    rows = [(tid, item, tid % 2, 7) for tid in range(6) for item in (1, 2, 30)]
    table, file = db.create_table(rows, ("basket", "code", "shop", "who")), tmp_path / "later.csv"
    file.write_text("basket,code,shop\na,1,0\na,2,0\na,x,0\nb,1,0\nc,1,1\nc,2,closed\n")
    options = {"tid": "basket", "item": "code", "per": "shop", "customer": "who", "only": [1, 2], "min_count": 1}
    with sqlmine.association_rules(table, db.con, **options) as rules:
        rules.save(f"{table}_rules")
    with sqlmine.load(f"{table}_rules", db.con) as loaded, loaded.recount(file) as later:
        assert "customer='who' is not applied" in later.summary
        actual = {(row["shop"], *row["antecedent"]): (row["support"], row["confidence"]) for row in fetch_rows(later)}
    assert actual == {(0, 1): (0.5, 0.5), (0, 2): (0.5, 1), (1, 1): (0, 0), (1, 2): (0, None)}


def test_recount_inherits_bins_and_columns(duck):
    first = {"order": [1, 2, 3, 4], "sku": ["a"] * 4, "age": [10, 20, 30, 40]}
    later = {"order": [1, 2, 3], "sku": ["a"] * 3, "age": [1, 2, 3], "tid": [0] * 3, "item": ["z"] * 3}
    options = {"tid": "order", "item": "sku", "attributes": "age", "bins": {"age": 2}, "min_count": 2, "min_length": 2}
    with sqlmine.frequent_itemsets(pa.table(first), duck.con, **options) as actual:
        assert sorted(row["count"] for row in fetch_rows(actual.recount(pa.table(later)))) == [0, 3]
        with actual.recount() as same, pytest.raises(InputError, match="Recounted itemsets"):
            same.rules()
        with pytest.raises(InputError, match="measures applies to rules"):
            actual.recount(measures=["gini"])
        with pytest.raises(InputError, match="min_count does not apply to recount"):
            actual.recount(min_count=1)
        with pytest.raises(InputError, match="mined with per"):
            actual.compare()
        assert [row["support"] for row in fetch_rows(actual.recount(where="age < 0"))] == [None, None]


def compute_p_values(tables):
    """From the (hits, trials) of each group, with SciPy."""
    tables = [(hits, trials) for hits, trials in tables if trials]
    all_hits, all_trials = map(sum, zip(*tables, strict=True))
    if len(tables) == 1 or all_hits in (0, all_trials):
        return [1]
    cells = [[[x, n - x], [all_hits - x, all_trials - n - all_hits + x]] for x, n in tables]
    ratios = [stats.chi2_contingency(table, False, "log-likelihood").statistic for table in cells]
    most_deviant = [table for table, ratio in zip(cells, ratios, strict=True) if ratio > max(ratios) - 1e-4]
    return [
        min(1, stats.fisher_exact(table).pvalue * (len(tables) if len(tables) > 2 else 1)) for table in most_deviant
    ]


def select_significant(tests, baskets, level, correction):
    """`tests` maps the sides of a pattern to its p-value and its count in all baskets."""
    if correction == "none":
        return {key for key, (p, _) in tests.items() if p <= level}
    shares = {}
    for key, (_, count) in tests.items():
        length = len(sum(key, ()))
        length_rank, splits = (length - 1, 2**length - 2) if len(key) == 2 else (length, 1)
        subset_count = sum(
            len(list(combinations({item for item, _, _ in basket} - {None}, length))) for basket in baskets
        )
        shares[key] = count / subset_count / splits / length_rank / (length_rank + 1)
    ordered = sorted(tests, key=lambda key: tests[key][0] / shares[key])
    if correction == "bh":
        passing = [n for n, key in enumerate(ordered, 1) if tests[key][0] <= level * shares[key] * n]
        return set(ordered[: max(passing, default=0)])
    retained = set()
    for key in ordered:
        remaining_share = 1 - sum(shares[other] for other in retained) if correction == "holm" else 1
        if tests[key][0] * remaining_share > level * shares[key]:
            break
        retained.add(key)
    return retained


def test_compare_equals_brute_force_and_scipy(db):
    for seed in db.get_seeds(4):
        rows = generate_shop_rows(seed, ["north", None, "south"][: 3 - seed // 2])
        table, baskets = db.create_table(rows, COLUMNS), group_baskets(rows)
        target, correction = ("rules", "itemsets")[seed % 2], ("bh", "holm", "none", "bonferroni")[seed]
        options = {"min_count": 3, "max_length": 3} | ({"top": 8} if seed == 1 else {})
        with mine_patterns(db, target, table, per="shop", **options) as mined:
            expected_patterns = set(map(get_sides, mined.to_arrow().to_pylist()))
            compared = fetch_rows(mined.compare())
            retained = fetch_rows(mined.compare(max_p=0.5, correction=correction))
        assert get_sorted_keys(compared) == sorted((str(shop), key) for shop in baskets for key in expected_patterns)
        tests = {}
        for row in compared:
            check_row(row, baskets[row["shop"]])
            key = get_sides(row)
            antecedent = key[0] if target == "rules" else ()
            tables = [
                (len(filter_baskets(group, sum(key, ()))), len(filter_baskets(group, antecedent)))
                for group in baskets.values()
            ]
            assert row["p_value"] in [pytest.approx(p, rel=1e-8) for p in compute_p_values(tables)]
            tests[key] = row["p_value"], sum(hits for hits, _ in tables)
        expected = select_significant(
            tests, [basket for group in baskets.values() for basket in group], 0.5, correction
        )
        assert 0 < len(expected) < len(expected_patterns)
        assert get_sorted_keys(retained) == get_sorted_keys(row for row in compared if get_sides(row) in expected)


def test_two_sided_fisher_matches_scipy_for_small_and_large_tables(db):
    rng, tables = random.Random(1), {(2 * 10**6, 10**6, 10**6, 10**6), (10**7, 5, 1, 1), (10**6, 1000, 10**5, 0)}
    for _ in range(150):
        n = int(10 ** rng.uniform(0.5, 6.5))
        hits, trials = (max(int(n ** rng.uniform(0.3, 1)), 1) for _ in range(2))
        observed = round(rng.gauss(hits * trials / n, rng.choice([1, 4, 20]) * math.sqrt(hits * trials / n)))
        tables.add((n, hits, trials, min(max(observed, hits + trials - n, 0), hits, trials)))
    engine = sqlmine.backends.connect(db.con)
    stored = db.create_table(list(tables), ("all_trials", "all_hits", "trials", "hits"))
    actual = engine.fetch_all(
        engine.render_template("features/compare/fisher_two_sided", tables=engine.quote.quote_name(stored))
    )
    assert len(actual) == len(tables)
    for n, hits, trials, observed, p in actual:
        expected = stats.fisher_exact(
            [[observed, trials - observed], [hits - observed, n - trials - hits + observed]]
        ).pvalue
        assert p == pytest.approx(expected, rel=1e-6, abs=1e-295)


def test_compare_detects_planted_difference_and_none_in_random_groups(duck):
    duck.run_sql(f"CREATE TABLE shop AS SELECT order_id, product FROM '{ROOT / 'datasets' / 'shop.csv'}'")
    options = {**SHOP, "per": "lot", "min_count": 3, "max_length": 3, "min_confidence": 0.8}
    false_positive_count = 0
    # Many groups, very unequal groups, and two halves.
    for seed, lot in enumerate(["h % 12", "least(h % 50, 2)", "h % 2"]):
        lots = f"SELECT order_id, product, {lot} AS lot FROM (SELECT *, hash(hash(order_id), {seed}) AS h FROM shop)"
        with sqlmine.association_rules(lots, duck.con, **options) as rules:
            assert fetch_rows(rules.compare(max_p=0.01)) == []
            false_positive_count += len(fetch_rows(rules.compare(max_p=0.01, correction="none")))
    assert false_positive_count > 0
    planted = f"{lots} UNION SELECT order_id, 'beer', lot FROM ({lots}) WHERE product = 'basil' AND lot = 1"
    with sqlmine.association_rules(planted, duck.con, **options) as rules:
        actual = fetch_rows(rules.compare(max_p=0.01))
    assert get_sides(actual[0]) == (("basil",), ("beer",))
    assert all("beer" in sum(get_sides(row), ()) for row in actual)


def test_recommend_summary_reports_served_cart_count(duck):
    with sqlmine.association_rules([["a", "b"]] * 2, duck.con, min_count=1) as rules:
        with rules.recommend([["a"], ["a", "b"], ["z"], ["b"]]) as suggested:
            assert "Served 2 of 4 carts." in suggested.summary
        with rules.recount([["a"], ["b"]]) as failed:
            assert fetch_rows(failed.recommend([["a"]])) == []


def test_recount_and_compare_commands_print_columns_for_saved_rules(tmp_path):
    def run_command(*arguments):
        result = CliRunner().invoke(cli, [*map(str, arguments), "--db", str(tmp_path / "shop.duckdb")])
        assert result.exit_code == 0, result.output
        return result.output

    with duckdb.connect(tmp_path / "shop.duckdb") as con:
        con.execute(f"CREATE TABLE shop AS FROM '{ROOT / 'datasets' / 'shop.csv'}'")
    mining = "rules shop --tid order_id --item product --per store --top 5 --customer day --min-customers 20"
    run_command(*mining.split(), "--into", "found")
    assert "was_confidence" in run_command("recount", "found", "--where", "day > '2026-02-01'", "--format", "csv")
    assert "customers,p_value" in run_command("compare", "found", "--max-p", 0.01, "--format", "csv")


def test_derived_rules_refuse_max_p_for_itemsets_with_customers(duck):
    source = duck.create_table([(tid, item, tid % 2) for tid in range(6) for item in "ab"], ("tid", "item", "client"))
    itemsets = sqlmine.frequent_itemsets(source, duck.con, customer="client", min_count=1)
    with pytest.raises(sqlmine.InputError, match="max_p with customer needs the source"):
        itemsets.rules(max_p=0.05)
