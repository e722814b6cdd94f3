"""The false-positive rates of `max_p` and `.compare()` on generated customers, with and without `customer`."""

import sqlmine
from tests.favourites import generate_favourite_baskets

MAX_P = 0.01
THRESHOLDS = {"min_count": 5, "max_length": 2, "min_confidence": 0.01}


def count_significant_rules(table, **options):
    with sqlmine.association_rules(table, max_p=MAX_P, **THRESHOLDS, **options) as rules:
        return len(rules)


def count_differing_rules(table, **options):
    with (
        sqlmine.association_rules(table, per="store", **THRESHOLDS, **options) as rules,
        rules.compare(max_p=MAX_P) as compared,
    ):
        return len(compared)


def run_section(context):
    tables = [generate_favourite_baskets(seed, 300, 100) for seed in range(1 if context.quick else 20)]
    cases = [
        ("`max_p`", count_significant_rules, {}),
        ('`max_p` with `adjust="basket_size"`', count_significant_rules, {"adjust": "basket_size"}),
        ("`.compare()`", count_differing_rules, {}),
    ]
    rows = []
    for name, count_rules, options in cases:
        row = {"test": name}
        for column, customer in (("without `customer`", None), ("with `customer`", "who")):
            row[column] = f"{sum(count_rules(t, customer=customer, **options) > 0 for t in tables)} of {len(tables)}"
        rows.append(row)
    yield "false-positives", rows
