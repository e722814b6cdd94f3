"""Generates customers with random favourite items, for the tests and the benchmarks."""

import random

import pyarrow as pa


def generate_favourite_baskets(seed, customer_count=150, item_count=40):
    """Each customer has one store and five random favourite items, so no items are related and no stores differ."""
    rng, rows, tid = random.Random(seed), [], 0
    for customer in range(customer_count):
        favourites, store = rng.sample(range(item_count), 5), rng.randrange(3)
        for _ in range(1 + int(rng.expovariate(1 / 12))):
            tid += 1
            items = {item for item in favourites if rng.random() < 0.6} | {rng.randrange(item_count)}
            rows += [(tid, item, customer, store) for item in items]
    return pa.table(list(zip(*rows, strict=True)), names=["tid", "item", "who", "store"])
