"""Taxonomy codes match source items across types, and missing items are reported."""

import pyarrow as pa
import pytest
from oracle import flatten_baskets, get_itemset_counts

import sqlmine

BASKETS = [[1, 2], [2, 3], [1, 3], [4]]


@pytest.mark.parametrize("codes", [[1.0, 2.0, None], [1, 2, None], ["1", "2", None]], ids=["float", "integer", "text"])
def test_taxonomy_matches_integer_codes_of_any_type(duck, postgres, codes):
    taxonomy = pa.table({"item": codes, "kind": ["fruit", "fruit", "other"]})
    for db in (duck, postgres):
        with sqlmine.frequent_itemsets(
            db.create_table(flatten_baskets(BASKETS)), db.con, min_count=3, taxonomy=taxonomy
        ) as result:
            assert get_itemset_counts(result) == {("kind=fruit",): 3}
            assert "The taxonomy lacks 2 of the 4 items, such as '3'." in result.summary


def test_taxonomy_matches_float_items_to_integer_codes():
    transaction_items = pa.table({"tid": [1, 1, 2], "item": [1.0, None, 2.0]})
    taxonomy = pa.table({"item": [1, 2], "kind": ["fruit", "fruit"]})
    assert get_itemset_counts(sqlmine.frequent_itemsets(transaction_items, min_count=2, taxonomy=taxonomy)) == {
        ("kind=fruit",): 2
    }


def test_taxonomy_without_matching_item_raises_input_error():
    taxonomy = pa.table({"item": ["kiwi"], "kind": ["fruit"]})
    with pytest.raises(sqlmine.InputError, match=r"matches none of the source's 4 items. It holds 'kiwi'.* holds '1'"):
        sqlmine.frequent_itemsets(BASKETS, min_count=1, taxonomy=taxonomy)
