"""A run above `max_rows` raises LimitError early, and skewed data within it does not."""

import random

import oracle
import pyarrow as pa
import pytest
from oracle import flatten_baskets, get_itemset_counts

import sqlmine
from sqlmine.mining import miner, size_estimation
from sqlmine.workspace import budget


@pytest.mark.parametrize("items", [40, 20_000])
def test_itemsets_of_one_long_basket_raise_limit_error(items):
    with pytest.raises(
        sqlmine.LimitError, match=r"pass 2.*at least (1,099,511,627,775|2\^19999) .*max_length.*max_rows"
    ):
        sqlmine.frequent_itemsets([list(range(items))], min_count=1)


def test_itemsets_of_one_long_basket_fit_with_max_length():
    assert len(sqlmine.frequent_itemsets([list(range(40))], min_count=1, max_length=3)) == 40 + 780 + 9880


def test_apriori_above_max_rows_raises_limit_error_on_every_engine(db):
    with pytest.raises(sqlmine.LimitError, match=r"[Pp]ass 3.* and max_rows is 100\b"):
        db.mine_itemsets(
            db.create_table(flatten_baskets([list(range(12))])), min_count=1, max_rows=100, algorithm="apriori"
        )


@pytest.mark.parametrize("algorithm", ["hybrid", "apriori", "apriori_tid", "ais", "setm", "brute_force"])
def test_itemsets_fit_at_max_rows_and_raise_one_above(algorithm):
    options = {"min_count": 1, "algorithm": algorithm}
    assert len(sqlmine.frequent_itemsets([list(range(8))], max_rows=255, **options)) == 255
    with pytest.raises(sqlmine.LimitError):
        sqlmine.frequent_itemsets([list(range(8))], max_rows=254, **options)


@pytest.mark.parametrize(("items", "size", "support"), [(100, 95, 0.6), (80, 76, 0.02)])
def test_size_estimation_on_dense_data_raises_before_counting(items, size, support):
    rng = random.Random(0)
    baskets = [rng.sample(range(items), size) for _ in range(400)]
    with pytest.raises(sqlmine.LimitError, match=r"Before pass [34]: a sample shows [\d,]+ itemsets or more"):
        sqlmine.frequent_itemsets(baskets, min_support=support)


@pytest.fixture
def forced_size_estimation(monkeypatch):
    monkeypatch.setattr(miner, "_SAMPLING_JOIN_FRACTION", 0)


@pytest.mark.usefixtures("forced_size_estimation")
def test_size_estimation_above_max_rows_raises_on_every_engine(db, monkeypatch):
    """Each of 14 items is missing from one basket of its own, so all 16,383 itemsets are frequent."""
    monkeypatch.setattr(size_estimation, "_SAMPLE_SIZE", 300)
    baskets = [[item for item in range(14) if item != n] for n in range(20)]
    with pytest.raises(sqlmine.LimitError, match="Before pass 3: a sample shows"):
        db.mine_itemsets(db.create_table(flatten_baskets(baskets)), min_count=2, max_rows=400)


@pytest.mark.usefixtures("forced_size_estimation")
@pytest.mark.parametrize("options", [{}, {"max_length": 4}, {"kind": "closed"}, {"switch_pass": 4}])
def test_size_estimation_within_max_rows_does_not_raise(monkeypatch, options):
    monkeypatch.setattr(size_estimation, "_SAMPLE_SIZE", 60)
    for seed in range(6):
        rng = random.Random(seed)
        baskets = [rng.sample(range(9), rng.randint(6, 9)) for _ in range(30)]
        arguments = {"min_count": rng.randint(5, 14)} | options
        frequent_count = len(oracle.count_frequent_itemsets(baskets, arguments["min_count"]))
        actual = sqlmine.frequent_itemsets(baskets, max_rows=frequent_count, **arguments)
        assert get_itemset_counts(actual) == oracle.compute_itemsets(baskets, **arguments)


def test_size_estimation_with_taxonomy_raises_before_counting():
    rng = random.Random(0)
    baskets = [rng.sample(range(60), 40) for _ in range(50)]
    taxonomy = pa.table({"item": range(60), "kind": [n % 7 for n in range(60)]})
    with pytest.raises(sqlmine.LimitError, match=r"Before pass \d: a sample shows"):
        sqlmine.frequent_itemsets(baskets, min_count=1, taxonomy=taxonomy, max_rows=1_000_000)


@pytest.mark.parametrize("options", [{}, {"min_lift": 1000, "min_confidence": 0}])
def test_top_k_without_matching_rules_raises_at_round_limit(options):
    rng = random.Random(0)
    baskets = [rng.sample(range(60), 9) for _ in range(5000)]
    with pytest.raises(sqlmine.LimitError, match=r"too few answers.*50,000 rows.*min_support"):
        sqlmine.association_rules(baskets, max_rows=500_000, **{"min_confidence": 0.99} | options)


def test_top_k_with_min_count_can_use_all_of_max_rows():
    rng = random.Random(0)
    baskets = [rng.sample(range(14), 9) for _ in range(40)]
    options = {"min_count": 1, "top": 3, "min_length": 9}
    assert get_itemset_counts(
        sqlmine.frequent_itemsets(baskets, max_rows=16_383, **options)
    ) == oracle.compute_itemsets(baskets, **options)


def test_pair_counting_of_long_baskets_raises_above_max_rows():
    rng = random.Random(0)
    baskets = [rng.sample(range(3000), 3) for _ in range(5000)] + [rng.sample(range(3000), 1800) for _ in range(20)]
    options = {"min_count": 8, "max_length": 2, "switch_pass": 3}
    with pytest.raises(sqlmine.LimitError, match=r"Pass 2: .* pairs"):
        sqlmine.frequent_itemsets(baskets, max_rows=100_000, **options)


def test_candidate_join_raises_when_sample_exceeds_max_rows(monkeypatch):
    monkeypatch.setattr(budget, "_BATCH_ROWS", 10_000)
    monkeypatch.setattr(miner, "_SAMPLING_JOIN_FRACTION", 1000)
    monkeypatch.setattr(miner, "_SAMPLING_OUTPUT_FRACTION", 1000)
    pairs = [[a, b] for a in range(150) for b in range(a)]
    with pytest.raises(sqlmine.LimitError, match=r"Pass 3: a sample shows [\d,]+ candidates"):
        sqlmine.frequent_itemsets(pairs, min_count=1, max_rows=100_000)


def test_rules_above_max_rows_raise_before_generation():
    with pytest.raises(sqlmine.LimitError, match=r"Before the first pass over rules.*max_consequent"):
        sqlmine.association_rules([list(range(17))], min_count=1)


def test_rules_fit_at_max_rows_and_raise_one_above():
    rule_count = 3**6 - 2 * 2**6 + 1
    assert len(sqlmine.association_rules([list(range(6))], min_count=1, max_rows=rule_count)) == rule_count
    with pytest.raises(sqlmine.LimitError, match="consequents"):
        sqlmine.association_rules([list(range(6))], min_count=1, max_rows=rule_count - 1)


def test_infrequent_pairs_do_not_count_toward_max_rows():
    baskets = [[n, n + 1] for n in range(0, 2000, 2)] * 2
    assert len(sqlmine.frequent_itemsets(baskets, min_count=2, max_rows=3000)) == 3000


def test_companions_raises_limit_error_before_counting_two_huge_baskets(duck):
    duck.run_sql("CREATE TABLE t AS SELECT i % 2 AS tid, i // 2 AS item FROM range(100000) AS r(i)")
    with pytest.raises(sqlmine.LimitError, match=r"Before pass 2: a sample shows 3,\d00,000,000 .*min_count"):
        sqlmine.companions("t", duck.con)
    assert len(sqlmine.companions("t", duck.con, min_count=3)) == 0


def test_companions_pair_estimate_above_max_rows_raises_on_every_engine(db):
    table = db.create_table([(tid, item) for tid in range(2) for item in range(100)])
    with pytest.raises(sqlmine.LimitError, match="Before pass 2"):
        sqlmine.companions(table, db.con, max_rows=2000, compiled=False)


def test_compare_raises_when_weighted_row_count_exceeds_max_rows(duck):
    table = duck.create_table([(group, 1, item) for group in range(10) for item in "ab"], ("shop", "tid", "item"))
    itemsets = sqlmine.frequent_itemsets(table, duck.con, per="shop", min_count=1)
    with pytest.raises(sqlmine.LimitError, match="3 itemsets in 10 groups: at least 600 rows"):
        itemsets.compare(max_rows=599)
    assert len(itemsets.compare(max_rows=600)) == 30


def test_rules_limit_error_hint_names_only_accepted_arguments():
    itemsets = sqlmine.frequent_itemsets([list(range(8))], min_count=1)
    with pytest.raises(
        sqlmine.LimitError,
        match=r"\. Raise min_confidence, raise min_support, lower max_consequent, lower max_length, or",
    ):
        itemsets.rules(max_rows=300)


@pytest.mark.parametrize(("min_count", "has_hint"), [(2, True), (3, False)])
def test_empty_companions_suggest_by_count_only_if_it_finds_pairs(min_count, has_hint):
    baskets = [["a", "b"], ["a", "b"], ["a"], ["b"]]
    assert ("by='count'" in sqlmine.companions(baskets, min_count=min_count).summary) == has_hint
    assert bool(len(sqlmine.companions(baskets, min_count=min_count, by="count"))) == has_hint


def test_limit_error_with_per_names_the_lowest_threshold_group(duck):
    rows = [("big", n, n % 2) for n in range(500)] + [("tiny", 0, item) for item in range(40)]
    with pytest.raises(sqlmine.LimitError, match=r"store='tiny' has 1 basket.*min_count"):
        duck.mine_itemsets(duck.create_table(rows, ["store", "tid", "item"]), per="store", min_support=0.1)


def test_top_k_for_consequent_without_confident_rules_raises_limit_error():
    baskets = [list(range(17))] * 200 + [[*range(17), 99]] * 2
    with pytest.raises(sqlmine.LimitError, match=r"too few answers.*min_confidence"):
        sqlmine.association_rules(baskets, consequent_only=[99], max_rows=50_000)


def test_itemsets_with_few_long_baskets_stay_within_max_rows():
    rng = random.Random(0)
    short_baskets = [[item] for item in range(20_000) for _ in range(8)] + [[1, 2]] * 7
    baskets = short_baskets + [rng.sample(range(20_000), 20_000) for _ in range(3)]
    actual = get_itemset_counts(sqlmine.frequent_itemsets(baskets, min_count=10, min_length=2))
    assert actual == {(1, 2): 10}


def test_itemsets_with_a_million_distinct_items_have_exact_counts(duck):
    source = "SELECT n AS tid, unnest([-1, n, -2 - n % 2]) AS item FROM range(1000000) r(n)"
    assert get_itemset_counts(duck.mine_itemsets(source, min_count=2, min_length=2)) == {
        (-3, -1): 500_000,
        (-2, -1): 500_000,
    }
