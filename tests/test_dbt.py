"""Builds the dbt project of the docs. dbt's pins conflict with Spark's, so it has its own environment."""

import os
import runpy
import shutil
import subprocess

import duckdb
import oracle
from conftest import ROOT, skip_missing_dependency

import sqlmine


def test_dbt_models_match_direct_association_rules_call(tmp_path):
    if not (dbt := shutil.which(os.environ.get("SQLMINE_DBT", "dbt"))):
        skip_missing_dependency("dbt (set SQLMINE_DBT to its path)")
    project = shutil.copytree(ROOT / "docs" / "dbt", tmp_path / "docs" / "dbt")
    (tmp_path / "datasets").symlink_to(ROOT / "datasets")
    runpy.run_path(project / "write_model.py")
    process = subprocess.run([dbt, "build"], cwd=project, capture_output=True, text=True, check=False)
    assert process.returncode == 0, process.stdout

    shop_csv = ROOT / "datasets" / "shop.csv"
    with sqlmine.association_rules(shop_csv, tid="order_id", item="product", min_support=0.01) as rules:
        expected = oracle.get_rule_counts(rules)
    expected_short_rules = {
        (antecedent, consequent): counts
        for (antecedent, consequent), counts in expected.items()
        if len(antecedent) < 3 and len(consequent) == 1
    }
    side_columns = (
        "list_filter([antecedent_1, antecedent_2], lambda x: x NOT NULL) AS antecedent, [consequent] AS consequent"
    )
    with duckdb.connect(project / "shop.duckdb") as con:
        assert oracle.get_rule_counts(con.table("rules").to_arrow_table().to_pylist()) == expected
        plain_rules = con.sql(f"SELECT {side_columns}, count, antecedent_count, consequent_count FROM plain_rules")
        assert oracle.get_rule_counts(plain_rules.to_arrow_table().to_pylist()) == expected_short_rules != {}
