"""False positives, recall and stability over time of bundles on three public data sets."""

from collections import Counter
from statistics import median

import duckdb
import pyarrow as pa
import pytest
from size_oracle import compute_max_expected_count, count_support, flatten_baskets, plant_bundles, shuffle_items

import sqlmine

# For each file, a min_count that leaves a few thousand rules after shuffling.
MIN_COUNTS = {"groceries.csv": 20, "retail.dat": 100, "online_retail.parquet": 90}
SECOND_HALF = "InvoiceDate >= '2011-06-05'"


def read_baskets(path, where="TRUE", item="StockCode"):
    if path.suffix == ".parquet":
        invoices = f"SELECT list({item}) FROM '{path}' WHERE {where} GROUP BY InvoiceNo ORDER BY InvoiceNo"
        return [set(items) for (items,) in duckdb.connect().sql(invoices).fetchall()]
    return [set(line.split("," if path.suffix == ".csv" else None)) for line in path.read_text().splitlines()]


def convert_to_table(baskets):
    return pa.table(list(zip(*flatten_baskets(baskets), strict=True)), names=["tid", "item"])


@pytest.mark.parametrize("name", MIN_COUNTS)
def test_discover_finds_only_planted_bundles_in_shuffled_baskets(public_data, name):
    baskets = shuffle_items(read_baskets(public_data / name), seed=1)
    table = convert_to_table(baskets)
    options = {"adjust": "basket_size", "min_count": MIN_COUNTS[name], "min_confidence": 0, "max_length": 3}
    rules = sqlmine.association_rules(table, **options).to_arrow().to_pylist()
    for length in (2, 3):
        of_length = [rule for rule in rules if len(rule["antecedent"] + rule["consequent"]) == length]
        assert median(rule["lift"] for rule in of_length) > 1.3
        assert 0.9 < median(rule["adjusted_lift"] for rule in of_length) < 1.15
    assert len(sqlmine.association_rules(table, max_p=0.01, **options)) == 0
    assert len(sqlmine.discover(table)) == 0

    ranked = [item for item, _ in Counter(item for basket in baskets for item in sorted(basket)).most_common()]
    bundles = [sorted(ranked[rank] for rank in ranks) for ranks in ((40, 90), (20, 60, 120), (2, 30, 70, 100))]
    result = sqlmine.discover(convert_to_table(plant_bundles(baskets, bundles, len(baskets) // 150)))
    assert sorted(result.to_arrow()["itemset"].to_pylist()) == sorted(bundles)


def test_discover_bundles_exceed_expected_count_in_next_half_year(public_data):
    path = public_data / "online_retail.parquet"
    result = sqlmine.discover(path, tid="InvoiceNo", item="StockCode", where=f"NOT {SECOND_HALF}")
    bundles, later = result.to_arrow()["itemset"].to_pylist(), read_baskets(path, SECOND_HALF)
    assert len(bundles) == 50
    assert max(Counter(item for bundle in bundles for item in bundle).values()) <= 10
    assert sum(count_support(later, bundle) > compute_max_expected_count(later, bundle) for bundle in bundles) >= 45


@pytest.mark.parametrize("country", ["Germany", "France"])
def test_discover_finds_bundles_in_small_shop_and_none_after_shuffling(public_data, country):
    baskets = read_baskets(
        public_data / "online_retail.parquet", f"Country = '{country}' AND Quantity > 0", "Description"
    )
    assert len(sqlmine.discover(convert_to_table(baskets))) >= 10
    assert len(sqlmine.discover(convert_to_table(shuffle_items(baskets, seed=1)))) == 0
