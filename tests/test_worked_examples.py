"""The examples of Agrawal and Srikant's paper, pass by pass."""

import logging
import re

import pytest
from oracle import flatten_baskets, get_itemset_counts

import sqlmine

FOUR_BASKETS = {100: [1, 3, 4], 200: [2, 3, 5], 300: [1, 2, 3, 5], 400: [2, 5]}
EIGHT_BASKETS = [
    ["Bread", "Milk", "Salt"], ["Salt", "Pepper", "IceCream"], ["Milk", "Salt"], ["Sugar", "IceCream", "Salt"],
    ["Milk", "Coffee", "Sugar"], ["IceCream", "Salt"], ["IceCream"], ["IceCream", "Sugar", "Salt"],
]  # fmt: skip


def get_pass_column(result, name):
    return result.passes[name].to_pylist()


@pytest.mark.parametrize("algorithm", ["apriori", "apriori_tid", "hybrid"])
def test_passes_match_the_paper_on_four_baskets(algorithm):
    result = sqlmine.frequent_itemsets(FOUR_BASKETS, min_count=2, algorithm=algorithm)
    assert get_itemset_counts(result) == {
        (1,): 2, (2,): 3, (3,): 3, (5,): 3, (1, 3): 2, (2, 3): 2, (2, 5): 3, (3, 5): 2, (2, 3, 5): 2,
    }  # fmt: skip
    assert get_pass_column(result, "candidates") == [5, 6, 1]
    assert get_pass_column(result, "frequent") == [4, 4, 1]


def test_apriori_tid_tidlists_match_the_paper(duck):
    source = duck.create_table([(tid, item) for tid, basket in FOUR_BASKETS.items() for item in basket])
    with sqlmine.frequent_itemsets(source, duck.con, min_count=2, algorithm="apriori_tid") as result:
        assert get_pass_column(result, "actual_rows") == [11, 11, 2]
        statements = result.statements
    # Replaying the run without its drops leaves every working table there to be read.
    for statement in statements:
        if statement.startswith("CREATE"):
            duck.run_sql(statement)
    tables = {re.sub(r"sqlmine_\w{8}_\d+_", "", name): name for name in duck.list_temp_tables()}
    label = dict(duck.run_sql(f"SELECT code, item FROM {tables['item_codes']}"))

    def read_tidlists(k):
        columns = ", ".join(f"i{n}" for n in range(1, k + 1))
        lists = duck.run_sql(f"SELECT list([{columns}]) FROM {tables[f'holders_{k}']} GROUP BY tid")
        return sorted(sorted("".join(sorted(str(label[c]) for c in codes)) for codes in row) for (row,) in lists)

    assert read_tidlists(2) == [["12", "13", "15", "23", "25", "35"], ["13"], ["23", "25", "35"], ["25"]]
    assert read_tidlists(3) == [["235"], ["235"]]


def test_prune_removes_candidate_with_an_infrequent_subset(db):
    triples = [[1, 2, 3], [1, 2, 4], [1, 3, 4], [1, 3, 5], [2, 3, 4]]
    # Single items that make the order of counts the order of labels, as in the paper.
    padding = [[item] for item in range(1, 6) for _ in range(10 * item)]
    with sqlmine.frequent_itemsets(
        db.create_table(flatten_baskets(triples + padding)), db.con, min_count=1, algorithm="apriori"
    ) as r:
        last = r.passes.to_pylist()[-1]
    assert (last["k"], last["joined"], last["candidates"], last["frequent"]) == (4, 2, 1, 0)


@pytest.mark.parametrize(
    ("options", "candidates"),
    [
        ({"algorithm": "brute_force"}, [7, 21, 35, 35]),
        ({"algorithm": "apriori", "candidates": "extend"}, [7, 6, 2]),
        ({"algorithm": "apriori"}, [7, 6, 1]),
        ({}, [7, 6, 1]),
    ],
)
def test_candidate_counts_match_the_example_on_eight_baskets(options, candidates):
    result = sqlmine.frequent_itemsets(EIGHT_BASKETS, min_support=1 / 4, **options)
    assert get_pass_column(result, "candidates") == candidates
    assert get_itemset_counts(result) == {
        ("IceCream",): 5, ("Milk",): 3, ("Salt",): 6, ("Sugar",): 3, ("Milk", "Salt"): 2, ("IceCream", "Salt"): 4,
        ("Salt", "Sugar"): 2, ("IceCream", "Sugar"): 2, ("IceCream", "Salt", "Sugar"): 2,
    }  # fmt: skip


def test_the_faster_rule_algorithm_checks_one_longer_consequent():
    """Of ABCDE's one-item consequents only B and D are confident, so BD is the only longer candidate."""
    baskets = [list("ABCDE")] * 4 + [list("BCDE"), list("ABDE"), list("ABCD")] * 4
    options = {"min_count": 4, "min_confidence": 0.9, "min_length": 5}
    faster = sqlmine.association_rules(baskets, **options)
    simple = sqlmine.association_rules(baskets, rule_algorithm="simple", **options)
    assert faster.rules_checked == 5 + 1
    assert simple.rules_checked >= faster.rules_checked
    assert sorted(faster.to_arrow()["consequent"].to_pylist()) == [["B"], ["B", "D"], ["D"]]


def test_every_statement_is_logged_with_its_time(caplog):
    with caplog.at_level(logging.DEBUG, "sqlmine"):
        result = sqlmine.frequent_itemsets(FOUR_BASKETS, min_count=2)
    assert [record.args[1] for record in caplog.records][-len(result.statements) :] == result.statements
