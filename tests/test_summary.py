"""The summary of every call describes the baskets that it read."""

import pytest

import sqlmine

BASKETS = [["Yes", "No", "a"], ["Yes", "No"], ["Yes", "No"], ["Yes"]]
ROWS = [(tid, item, tid % 2) for tid, basket in enumerate(BASKETS) for item in basket] + [(None, "a", 0), (0, None, 0)]
EXPECTED = "Mean basket size: 2.0.\nCommonest items: 'Yes', 'No', 'a'.\n"
CALLS = {
    "per": lambda table, con: sqlmine.association_rules(table, con, per="shop"),
    "taxonomy": lambda table, con: sqlmine.frequent_itemsets(table, con, taxonomy="SELECT 'a' AS item, 'x' AS kind"),
    "discover": sqlmine.discover,
    "companions": sqlmine.companions,
    "recommender": sqlmine.recommender,
    "sequential": lambda table, con: sqlmine.sequential_rules(table, con, customer="shop", time="tid", min_count=1),
    "recount": lambda table, con: sqlmine.association_rules([["a", "b"]], con).recount(table),
    "recommend": lambda table, con: sqlmine.association_rules([["a", "b"]], con).recommend(table),
    "evaluate": lambda table, con: sqlmine.association_rules([["a", "b"]], con).evaluate(table),
}


@pytest.mark.parametrize("call", CALLS)
def test_summary_of_every_call_shows_mean_basket_size_and_most_frequent_items(duck, call):
    assert EXPECTED in CALLS[call](duck.create_table(ROWS, ("tid", "item", "shop")), duck.con).summary + "\n"


def test_summary_statistics_are_equal_on_every_engine(db):
    with sqlmine.frequent_itemsets(db.create_table(ROWS, ("tid", "item", "shop")), db.con, min_count=2) as itemsets:
        assert EXPECTED in itemsets.summary
