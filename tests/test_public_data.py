"""Reference counts on public data sets, which are not part of the repository."""

import pytest

import sqlmine

INVOICE_COLUMNS = {"tid": "InvoiceNo", "item": "StockCode"}
# file: (baskets, min_support, itemsets, closed, maximal, min_confidence, rules, rules with a one-item consequent)
REFERENCE_COUNTS = {
    "groceries.csv": (9835, 0.001, 13_492, 13_464, 7794, 0.5, 5829, 5668),
    "T10I4D100K.dat": (100_000, 0.0025, 7703, 7652, 1592, 0.5, 62_293, 17_041),
    "retail.dat": (88_162, 0.001, 7589, 7572, 3452, 0.5, 6192, 5731),
    "online_retail.parquet": (25_900, 0.01, 1087, 1087, 824, 0.5, 375, 359),
    "chess.dat": (3196, 0.8, 8227, 5083, 226, 0.95, 145_035, 36_776),
    "mushroom.dat": (8124, 0.3, 2735, 427, 63, 0.9, 24_408, 8030),
}


def mine_itemsets(db, directory, file_name, **options):
    columns = INVOICE_COLUMNS if file_name.endswith(".parquet") else {}
    return sqlmine.frequent_itemsets(
        directory / file_name, db.con, min_support=REFERENCE_COUNTS[file_name][1], **columns, **options
    )


@pytest.mark.parametrize("file_name", REFERENCE_COUNTS)
def test_itemset_and_rule_counts_match_reference(db, public_data, file_name):
    expected = REFERENCE_COUNTS[file_name]
    basket_count, _, itemset_count, _, _, min_confidence, rule_count, single_consequent_count = expected
    with mine_itemsets(db, public_data, file_name) as itemsets, itemsets.rules(min_confidence) as rules:
        assert (itemsets.n_transactions, len(itemsets), len(rules)) == (basket_count, itemset_count, rule_count)
        length_function = "len" if db.name == "duckdb" else "cardinality"
        assert db.run_sql(f"SELECT count(*) FROM {rules.name} WHERE {length_function}(consequent) = 1") == [
            (single_consequent_count,)
        ]


@pytest.mark.parametrize("file_name", REFERENCE_COUNTS)
def test_closed_and_maximal_counts_match_reference(duck, public_data, file_name):
    assert (
        tuple(len(mine_itemsets(duck, public_data, file_name, kind=kind)) for kind in ("closed", "maximal"))
        == REFERENCE_COUNTS[file_name][3:5]
    )


def test_non_redundant_and_significant_groceries_rule_counts_match_reference(db, public_data):
    with mine_itemsets(db, public_data, "groceries.csv") as itemsets:
        for options, expected in (
            ({"prune_redundant": True}, 5096),
            ({"max_p": 0.01, "correction": "bonferroni"}, 1178),
        ):
            with itemsets.rules(max_consequent=1, **options) as rules:
                assert len(rules) == expected


def test_chess_at_one_percent_support_raises_limit_error(public_data):
    with pytest.raises(sqlmine.LimitError):
        sqlmine.frequent_itemsets(public_data / "chess.dat", min_support=0.01, memory_limit="2GB")
