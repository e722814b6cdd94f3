"""Writes shop.csv and shop_taxonomy.csv: synthetic grocery orders, generated from a few purchase patterns."""

import csv
import random
from datetime import date, timedelta
from pathlib import Path

# department -> category -> product -> (price, independent purchase probability)
PRODUCTS = {
    "fresh": {
        "bakery": {
            "bread": (2.2, 0.12), "croissants": (2.8, 0.03), "burger buns": (1.6, 0.005), "tortillas": (1.9, 0.01),
        },
        "dairy": {
            "milk": (1.1, 0.18), "butter": (2.4, 0.04), "eggs": (2.9, 0.09), "yogurt": (1.5, 0.08),
            "cheddar": (3.6, 0.04), "parmesan": (4.8, 0.01),
        },
        "produce": {
            "bananas": (1.3, 0.16), "apples": (2.1, 0.1), "tomatoes": (1.8, 0.07), "lettuce": (1.0, 0.04),
            "avocados": (2.6, 0.03), "limes": (0.9, 0.01), "basil": (1.2, 0.005),
        },
        "meat": {"ground beef": (5.4, 0.03), "chicken": (6.2, 0.07), "bacon": (3.3, 0.02)},
    },
    "pantry": {
        "dry goods": {
            "pasta": (1.2, 0.03), "rice": (1.7, 0.04), "flour": (1.0, 0.01), "sugar": (1.1, 0.02),
            "cereal": (3.1, 0.02),
        },
        "jars": {"tomato sauce": (1.9, 0.01), "jam": (2.5, 0.01), "salsa": (2.3, 0.005), "ketchup": (2.0, 0.02)},
        "snacks": {"chips": (1.8, 0.05), "chocolate": (1.9, 0.08)},
        "drinks": {"coffee": (5.9, 0.06), "beer": (7.5, 0.04), "red wine": (8.9, 0.03), "cola": (1.7, 0.06)},
    },
    "household": {"baby": {"diapers": (11.5, 0.003), "wipes": (2.7, 0.005)}, "cleaning": {"dish soap": (1.8, 0.04)}},
}  # fmt: skip

# Each pattern has a purchase probability for each product, and a weight for each store.
PURCHASE_PATTERNS = [
    ({"bread": 0.9, "butter": 0.7, "milk": 0.7, "jam": 0.4}, (5, 4, 4)),
    ({"cereal": 0.85, "milk": 0.9, "bananas": 0.5}, (2, 2, 5)),
    ({"pasta": 0.9, "tomato sauce": 0.8, "parmesan": 0.55, "basil": 0.3, "red wine": 0.3}, (5, 3, 2)),
    ({"tortillas": 0.9, "salsa": 0.7, "avocados": 0.6, "limes": 0.4, "chicken": 0.5}, (2, 4, 1)),
    ({"burger buns": 0.9, "ground beef": 0.85, "cheddar": 0.5, "lettuce": 0.4, "beer": 0.4}, (1, 2, 4)),
    ({"flour": 0.9, "sugar": 0.7, "eggs": 0.75, "butter": 0.6}, (1, 1, 3)),
    ({"beer": 0.8, "chips": 0.8, "salsa": 0.3}, (2, 4, 1)),
    ({"diapers": 0.9, "wipes": 0.75}, (1, 1, 3)),
    ({"coffee": 0.7, "croissants": 0.8}, (5, 1, 1)),
    ({}, (8, 8, 6)),
]
STORES = ("center", "harbor", "suburb")


def write_csv(name, header, rows):
    with (Path(__file__).parent / name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def main():
    rng = random.Random(1)
    taxonomy = [
        (product, category, department)
        for department, categories in PRODUCTS.items()
        for category, products in categories.items()
        for product in products
    ]
    product_details = {product: PRODUCTS[department][category][product] for product, category, department in taxonomy}
    lines = []
    for order_index in range(4000):
        store = rng.randrange(len(STORES))
        weights = [store_weights[store] for _, store_weights in PURCHASE_PATTERNS]
        patterns = rng.choices([pattern for pattern, _ in PURCHASE_PATTERNS], weights, k=rng.choice([1, 1, 1, 2]))
        probabilities = [
            *(pair for pattern in patterns for pair in pattern.items()),
            *((product, details[1]) for product, details in product_details.items()),
        ]
        basket = dict.fromkeys(product for product, probability in probabilities if rng.random() < probability) or [
            "milk"
        ]
        day = date(2026, 1, 1) + timedelta(days=order_index * 90 // 4000)
        lines += [
            (order_index + 1, day, STORES[store], product, rng.choice([1, 1, 1, 2, 3]), product_details[product][0])
            for product in basket
        ]
    write_csv("shop.csv", ("order_id", "day", "store", "product", "quantity", "price"), lines)
    write_csv("shop_taxonomy.csv", ("product", "category", "department"), taxonomy)


if __name__ == "__main__":
    main()
