"""The basket-size model of extensions/size_model.py in plain Python, and synthetic baskets with known associations."""

import math
import random
from collections import defaultdict
from itertools import combinations
from statistics import fmean, pvariance


def compute_expected_count(baskets, left, right, size=len):
    classes = defaultdict(list)
    for basket in baskets:
        s = size(basket)
        classes[s if s <= 10 else 10 + math.ceil(math.log(s / 10, 1.15))].append(basket)
    total, length, min_length = 0, len(left) + len(right), min(len(left), len(right))
    for members in classes.values():
        sizes, n = [size(basket) for basket in members], len(members)
        if max(sizes) >= length:
            a, c = (sum(set(side) <= basket for basket in members) for side in (left, right))
            u, v = (sum(1 - sum(x in basket for basket in members) / n for x in side) for side in (left, right))
            pair_penalty = 1 / (max(fmean(sizes), length) - (min_length - 1) / 2) - pvariance(sizes) / fmean(sizes) ** 2
            total += a * c / n * (1 - u * v * pair_penalty / min_length) ** min_length
    return total


def compute_max_expected_count(baskets, itemset):
    parts = (part for k in range(1, len(itemset) // 2 + 1) for part in combinations(itemset, k))
    return max(compute_expected_count(baskets, part, set(itemset) - set(part)) for part in parts)


def count_support(baskets, itemset):
    return sum(set(itemset) <= basket for basket in baskets)


def generate_independent_baskets(seed, baskets, items):
    """Independent items with skewed frequencies and heavy-tailed basket sizes."""
    rng = random.Random(seed)
    weights = [1 / (3 + item) for item in range(items)]
    return [set(rng.choices(range(items), weights, k=math.ceil(rng.lognormvariate(1.2, 0.9)))) for _ in range(baskets)]


def shuffle_items(baskets, seed):
    """Permute the items across baskets. A basket shrinks only if it receives an item twice."""
    items = [item for basket in baskets for item in sorted(basket)]
    random.Random(seed).shuffle(items)
    return [{items.pop() for _ in basket} for basket in baskets]


def plant_bundles(baskets, bundles, times, seed=0):
    rng, baskets = random.Random(seed), [set(basket) for basket in baskets]
    for bundle in bundles:
        for basket in rng.sample(baskets, times):
            basket.update(bundle)
    return baskets


def flatten_baskets(baskets):
    return [(tid, item) for tid, basket in enumerate(baskets) for item in basket]
