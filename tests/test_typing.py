"""mypy accepts correct use of the public API, and reports each mistake in a user's script."""

import re
import subprocess
import sys

import pytest
from conftest import ROOT

# A line with a comment must fail with that error code, and every other line must pass.
SCRIPT = """
from datetime import timedelta
from typing import assert_type

import sqlmine
from sqlmine import Bundles, Itemsets, Recommender, Result, Rules, SequentialRules

itemsets = sqlmine.frequent_itemsets("t", tid=["shop", 2], min_support=0.1, kind="closed", top=None)
rules = sqlmine.association_rules("t", bins={"age": [18, 30], "price": 4}, contains="milk", measures=["phi"])
assert_type(itemsets.rules(0.5, min_lift=2), Rules)
assert_type(itemsets.recount(where="shop = 1"), Itemsets)
assert_type(rules.recount("t").compare(0.01, "bh"), Rules)
assert_type(rules.recommend("t", "cart", "product", 3, where="shop = 1"), Result)
assert_type(sqlmine.discover("t", top=5), Bundles)
assert_type(sqlmine.discover("t").recount(), Itemsets)
assert_type(sqlmine.recommender("t", min_count=3), Recommender)
assert_type(sqlmine.sequential_rules("t", customer="c", time="day", within=timedelta(7)), SequentialRules)
sqlmine.sequential_rules("t", customer="c", time="day", adjust="visit_order")
assert_type(sqlmine.to_sql("t", "snowflake", target="itemsets", min_count=2), str)
if isinstance(loaded := sqlmine.load("saved", "shop.duckdb"), Rules):
    assert_type(loaded.recount(), Rules)

sqlmine.association_rules("t", min_suport=0.1)  # call-arg
sqlmine.frequent_itemsets("t", min_confidence=0.5)  # call-arg
rules.recount(wher="shop = 1")  # call-arg
sqlmine.association_rules("t", min_support="1%")  # arg-type
sqlmine.companions("t", top=1.5)  # arg-type
sqlmine.frequent_itemsets("t", kind="close")  # arg-type
sqlmine.to_sql("t", "snowflak")  # arg-type
rules.compare(correction="holms")  # arg-type
rules.plot("pie")  # arg-type
rules.recount().rules()  # attr-defined
"""


def test_mypy_reports_exactly_the_marked_mistakes():
    pytest.importorskip("mypy")
    # --no-site-packages skips the analysis of third-party libraries, which dominates mypy's run time.
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", "--config-file=", "--no-site-packages"]
    command += ["--cache-dir=.mypy_cache/user_script", "-c", SCRIPT]
    process = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    actual = re.findall(r"^<string>:(\d+): error: .*\[([\w-]+)]$", process.stdout, re.MULTILINE)
    lines = enumerate(SCRIPT.split("\n"), 1)
    expected = [(str(number), line.partition("# ")[2]) for number, line in lines if "# " in line]
    assert actual == expected, process.stdout + process.stderr
