"""Measures and p-values against mlxtend, SciPy and exact arithmetic."""

import math
import random

import oracle
import pandas as pd
import pytest
from mlxtend import frequent_patterns
from mlxtend.preprocessing import TransactionEncoder
from oracle import generate_random_baskets
from scipy import stats

import sqlmine
from sqlmine.measures import build_measure_sql
from sqlmine.templates.fragments import Sql
from sqlmine.workspace import Workspace

BILLION = 10**9
# (n, antecedent_count, consequent_count, count)
ORDINARY, CERTAIN, EVERYWHERE, ALL = (100, 40, 30, 20), (100, 20, 30, 20), (100, 40, 100, 40), (5, 5, 5, 5)
HUGE = tuple(value * 4 * BILLION for value in ORDINARY)


def evaluate_measures(db, tables):
    engine = sqlmine.backends.connect(db.con)
    columns = [
        f"{engine.render_sql('$m', m=build_measure_sql(name))} AS m{n}" for n, name in enumerate(sqlmine.MEASURES)
    ]
    source = db.create_table(
        [(i, *t) for i, t in enumerate(tables)], ["id", "n", "antecedent_count", "consequent_count", "count"]
    )
    rows = db.run_sql(f"SELECT {', '.join(columns)} FROM {source} ORDER BY id")
    return [dict(zip(sqlmine.MEASURES, row, strict=True)) for row in rows]


def test_measure_sql_equals_textbook_definition(duck):
    (actual,) = evaluate_measures(duck, [ORDINARY])
    cells = [[20, 20], [10, 50]]
    information = stats.entropy([40, 60]) + stats.entropy([30, 70]) - stats.entropy([20, 20, 10, 50])
    expected = {
        "support": 0.2, "confidence": 0.5, "lift": 0.5 / 0.3, "leverage": 0.08, "conviction": 0.7 / 0.5,
        "antecedent_support": 0.4, "consequent_support": 0.3, "representativity": 1, "zhangs_metric": 0.08 / 0.12,
        "jaccard": 0.4, "certainty": 0.2 / 0.7, "kulczynski": (0.5 + 2 / 3) / 2, "added_value": 0.2,
        "centered_confidence": 0.2, "casual_confidence": 1 - 0.2 * (1 / 40 + 1 / 30), "casual_support": 0.3,
        "chi_squared": stats.chi2_contingency(cells, correction=False).statistic,
        "collective_strength": 0.7 / 0.54 * 0.46 / 0.3, "confirmed_confidence": 0, "cosine": 0.2 / 0.12**0.5,
        "counterexample": 0, "doc": 0.5 - 1 / 6, "gini": 0.4 * 0.5 + 0.6 * 26 / 36 - 0.58, "imbalance": 0.2,
        "implication_index": (20 - 28) / 28**0.5, "importance": math.log10((21 / 42) / (11 / 62)),
        "j_measure": 0.4 * stats.entropy([0.5, 0.5], [0.3, 0.7]), "kappa": (0.7 - 0.54) / 0.46,
        "klosgen": 0.2**0.5 * 0.2, "lambda": 0, "laplace": 0.5, "least_contradiction": 0, "lerman": 8 / 12**0.5,
        "max_confidence": 2 / 3, "mutual_information": information / stats.entropy([30, 70]), "odds_ratio": 5,
        "phi": stats.pearsonr([1] * 40 + [0] * 60, [1] * 20 + [0] * 20 + [1] * 10 + [0] * 50).statistic,
        "ralambondrainy": 0.2, "relative_risk": 3, "rld": 8 / 18, "rule_power_factor": 0.1, "sebag": 1,
        "std_lift": 19 / 29, "varying_liaison": 2 / 3, "yule_q": 4 / 6, "yule_y": (5**0.5 - 1) / (5**0.5 + 1),
    }  # fmt: skip
    assert actual == pytest.approx(expected)


def test_measure_sql_handles_degenerate_and_large_counts_on_every_engine(db):
    ordinary, certain, everywhere, all_same, huge = evaluate_measures(db, [ORDINARY, CERTAIN, EVERYWHERE, ALL, HUGE])
    assert [certain[name] for name in ("conviction", "odds_ratio", "sebag", "yule_q")] == [math.inf] * 3 + [1]
    assert [certain[name] for name in ("confirmed_confidence", "counterexample", "lambda")] == [1, 1, 2 / 3]
    assert [everywhere[name] for name in ("lift", "conviction", "certainty", "phi")] == [1, math.inf, 0, None]
    assert not any(value != value for row in (certain, everywhere, all_same) for value in row.values())
    for name in ("lift", "leverage", "phi", "kappa", "gini", "mutual_information", "odds_ratio"):
        assert huge[name] == pytest.approx(ordinary[name])


def test_to_mlxtend_equals_mlxtend_output():
    baskets = [[*basket, "bag"] for basket in generate_random_baskets(2, baskets=64)]
    encoder = TransactionEncoder().fit(baskets)
    frame = pd.DataFrame(encoder.transform(baskets), columns=encoder.columns_)
    expected_itemsets = frequent_patterns.apriori(frame, min_support=0.1, use_colnames=True)
    itemsets = sqlmine.frequent_itemsets(frame, min_support=0.1)
    assert sorted(itemsets.to_mlxtend().to_dict("records"), key=lambda r: sorted(r["itemsets"])) == sorted(
        expected_itemsets.to_dict("records"), key=lambda r: sorted(r["itemsets"])
    )
    expected = frequent_patterns.association_rules(expected_itemsets, min_threshold=0.51)
    actual = itemsets.rules(0.51).to_mlxtend()
    assert list(actual.columns) == list(expected.columns)
    actual, expected = (
        rules.set_index(["antecedents", "consequents"]).to_dict("index") for rules in (actual, expected)
    )
    assert actual.keys() == expected.keys()
    for rule in expected:
        assert actual[rule] == pytest.approx(expected[rule])


def test_measures_argument_accepts_mlxtend_and_arules_names():
    rules = sqlmine.association_rules([[1, 2], [1]], min_count=1, measures=["oddsRatio", "antecedent support", "lift"])
    assert rules.to_arrow().column_names[-3:] == ["conviction", "oddsRatio", "antecedent support"]


def compute_p_values(db, tables):
    workspace = Workspace(sqlmine.backends.connect(db.con))
    source = db.create_table(sorted(set(tables)), ["n", "min_margin", "max_margin", "count"])
    return {
        row[:4]: row[4]
        for row in db.run_sql(workspace.render_template("extensions/significance/fisher", tables=Sql(source)))
    }


def test_fisher_p_value_equals_exact_arithmetic(db):
    rng, tables = random.Random(0), [EVERYWHERE, ALL, (2000, 300, 400, 280), (2000, 900, 1000, 1)]
    for _ in range(300):
        n = rng.choice([5, 30, 1000])
        a, c = sorted(rng.randint(1, n) for _ in range(2))
        tables.append((n, a, c, rng.randint(max(1, a + c - n), a)))
    for table, p in compute_p_values(db, tables).items():
        assert p == pytest.approx(oracle.compute_fisher_p_value(*table), rel=1e-9, abs=1e-300), table


def test_fisher_p_value_is_accurate_at_one_billion_baskets(db):
    exact = [
        (BILLION, 50, 1000, 20),
        (BILLION, 300, 10**8, 45),
        (BILLION, 300, 10**8, 29),
        (BILLION, 9, 9, 9),
    ]
    wide = [(BILLION, 10**8, 3 * 10**8, 3 * 10**7 + offset) for offset in (-5000, 1, 9000, 100_000)]
    actual = compute_p_values(db, exact + wide)
    for table in exact:
        assert actual[table] == pytest.approx(oracle.compute_fisher_p_value(*table), rel=1e-9, abs=0)
    for n, a, c, both in wide:
        assert actual[n, a, c, both] == pytest.approx(stats.hypergeom.sf(both - 1, n, c, a), rel=1e-5, abs=0)
