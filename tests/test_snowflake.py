"""Snowflake's connector and identifier rules, as fakesnow emulates them. `.ci/run` has an environment for it."""

import oracle
import pytest

import sqlmine

fakesnow = pytest.importorskip("fakesnow")
BASKETS = oracle.generate_random_baskets(3, 20, 4)


@pytest.fixture
def con():
    with fakesnow.patch():
        import snowflake.connector

        with snowflake.connector.connect(database="shop", schema="sales") as con:
            con.cursor().execute("CREATE TABLE order_lines (tid INT, item VARCHAR)")
            con.cursor().executemany("INSERT INTO order_lines VALUES (%s, %s)", oracle.flatten_baskets(BASKETS))
            yield con


def fetch_all(con, sql):
    return con.cursor().execute(sql).fetchall()


@pytest.mark.parametrize("source", ["order_lines", "Sales.Order_Lines", "SELECT o.* FROM shop.sales.order_lines o"])
def test_unquoted_source_names_are_case_insensitive(con, source):
    with sqlmine.association_rules(source, con, tid="tid", item="item", min_count=2) as rules:
        assert (
            oracle.get_rule_counts(rules) == oracle.compute_rules(BASKETS, min_count=2) and "Snowflake" in rules.summary
        )
        with pytest.raises(sqlmine.InputError, match="is the source"):
            rules.save("order_lines", replace=True)


@pytest.mark.parametrize("mode", ["replace", "append"])
def test_saved_result_is_readable_without_quotes(con, mode):
    for top in (5, 3):
        with sqlmine.association_rules("order_lines", con, min_count=2, top=top) as rules:
            rules.save("sales.rules", **{mode: True})
            with sqlmine.load("rules", con) as loaded:
                assert loaded.to_arrow().equals(rules.to_arrow())
    assert fetch_all(con, "SELECT count(lift) FROM rules") == [(8 if mode == "append" else 3,)]
    assert fetch_all(con, "SELECT max(revision) FROM sqlmine_saved") == [(2,)]


def test_save_does_not_commit_the_callers_transaction(con):
    fetch_all(con, "BEGIN")
    fetch_all(con, "INSERT INTO order_lines VALUES (99, 'uncommitted')")
    with sqlmine.frequent_itemsets("order_lines", con) as itemsets, pytest.raises(sqlmine.InputError, match="commit"):
        itemsets.save("itemsets")
    con.rollback()
    assert fetch_all(con, "SELECT * FROM order_lines WHERE tid = 99") == []
