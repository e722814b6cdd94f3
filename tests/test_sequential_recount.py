"""`.recount()` of sequential rules, against brute force."""

import random
from pathlib import Path

import duckdb
import pytest
from click.testing import CliRunner
from test_sequential_rules import (
    COLUMNS,
    compute_permutation_means,
    compute_rules,
    generate_rows,
    iterate_visit_windows,
)

import sqlmine
from sqlmine.cli import cli

VISITS = Path(__file__).parent.parent / "datasets" / "visits.csv"
VISIT_COLUMNS = {"customer": "customer", "time": "day", "item": "product"}


def fetch_rules(result):
    rows = result.to_arrow().to_pylist()
    return {(row.get("store"), tuple(row["antecedent"]), tuple(row["consequent"])): row for row in rows}


def check_recount(db, seed, **options):
    rng = random.Random(seed)
    first_rows = generate_rows(rng)
    # The item "e" is absent from the second source, and "z" from the first.
    second_rows = [
        (rng.choice(["north", None]), f"c{customer}", time, item, rng.randint(1, 9))
        for customer in range(12)
        for time in rng.sample(range(9), rng.randint(1, 4))
        for item in rng.choices([*"abcdz", None], k=rng.randint(2, 6))
    ]
    arguments = {"customer": "who", "time": "at", "min_count": 1, "min_confidence": 0, "max_length": 3} | options
    with sqlmine.sequential_rules(db.create_table(first_rows, COLUMNS), db.con, **arguments) as first:
        previous = fetch_rules(first)
        with first.recount(db.create_table(second_rows, COLUMNS)) as second:
            actual = fetch_rules(second)
    assert actual.keys() == previous.keys() and {row["count"] > 0 for row in actual.values()} == {False, True}
    window = options.get("within"), options.get("repeats", False), max(row[2] for row in second_rows)
    for store in {key[0] for key in actual}:
        rows = [row for row in second_rows if "per" not in options or row[0] == store]
        pairs = list(iterate_visit_windows(rows, *window))
        rules = compute_rules(pairs, 1, 0)
        means = compute_permutation_means(rows, *window) if "adjust" in options else None
        for key in (key for key in actual if key[0] == store):
            row, rule = actual[key], key[1:]
            counts = [sum(set(rule[n]) <= {line[3] for line in pair[n]} for pair in pairs) for n in (0, 1)]
            assert [row["antecedent_count"], row["consequent_count"]] == counts
            for name in row.keys() & {"count", "support", "customers", "value"}:
                assert (row[name] or 0) == rules.get(rule, {}).get(name, 0), (name, rule)
            if means is not None:
                assert row["expected_count"] == pytest.approx(means[rule], abs=1e-9)
            metrics = previous[key].keys() & {"count", "support", "confidence", "lift", "adjusted_lift", "value"}
            assert row.keys() == previous[key].keys() | {f"was_{name}" for name in metrics}
            assert all(row[f"was_{name}"] == previous[key][name] for name in metrics)


@pytest.mark.parametrize(
    "options",
    [
        {"repeats": True, "min_customers": 1},
        {"within": 3, "value": "price", "per": "store"},
        {"within": 2, "repeats": True, "adjust": "visit_order"},
        {"adjust": "visit_order", "per": "store"},
    ],
)
def test_recount_matches_brute_force(duck, options):
    check_recount(duck, len(str(options)), **options)


@pytest.mark.parametrize("db", ["compiled", "postgres"], indirect=True)
def test_recount_on_each_engine(db):
    check_recount(db, 1, within=2, adjust="visit_order")


def test_recount_aligns_item_types_and_accepts_other_column_names(duck, tmp_path):
    table = duck.create_table([(1, 1, 7), (1, 2, 8)], ("who", "at", "item"))
    rules = sqlmine.sequential_rules(table, duck.con, customer="who", time="at", min_count=1, labels={7: "tea"})
    (tmp_path / "later.csv").write_text("person,day,item\na,1,7\na,2,8\nb,1,7\nb,2,9\n")
    (row,) = fetch_rules(rules.recount(tmp_path / "later.csv", customer="person", time="day")).values()
    assert (row["antecedent"], row["label"], row["count"], row["confidence"]) == ([7], "tea → 8", 1, 0.5)


def test_recount_without_complete_windows_has_zero_counts():
    rules = sqlmine.sequential_rules(VISITS, **VISIT_COLUMNS).recount(within="900 days")
    assert {(row["count"], row["expected_count"], row["lift"]) for row in fetch_rules(rules).values()} == {(0, 0, None)}


def test_adjust_with_within_rejects_longer_consequents():
    source = {"who": [1, 1, 1], "at": [1, 2, 2], "item": ["a", "b", "c"]}
    rules = sqlmine.sequential_rules(source, customer="who", time="at", item="item", within=1, min_count=1)
    with pytest.raises(sqlmine.InputError, match="one-item consequents"):
        rules.recount(adjust="visit_order")


def test_command_recounts_saved_rules_with_their_arguments(tmp_path):
    path, arguments = tmp_path / "shop.duckdb", {"within": "20 days", "repeats": True, **VISIT_COLUMNS}
    with duckdb.connect(path) as con:
        con.read_csv(VISITS).create("visits")
        con.execute("INSERT INTO visits SELECT * REPLACE (day + 1 AS day) FROM visits")
        rules = sqlmine.sequential_rules("visits", con, min_count=1, adjust="visit_order", **arguments)
        rules.save("found")
        expected = fetch_rules(rules)
    result = CliRunner().invoke(cli, ["recount", "found", "--db", str(path), "--into", "recounted"])
    assert result.exit_code == 0, result.output
    with duckdb.connect(path) as con:
        actual = fetch_rules(sqlmine.load("recounted", con))
    assert any(set(antecedent) & set(consequent) for _, antecedent, consequent in expected)
    assert {rule: {name: row[name] for name in expected[rule]} for rule, row in actual.items()} == expected
