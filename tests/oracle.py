"""Brute-force reference implementations in plain Python, with no pruning."""

import random
from collections import Counter
from fractions import Fraction
from itertools import combinations
from math import comb


def generate_random_baskets(seed, baskets=None, items=None):
    """Generate seeded baskets with embedded patterns, duplicate items and empty baskets."""
    rng = random.Random(seed)
    labels = [f"i{index}" for index in range(items or rng.randint(3, 9))]
    patterns = [rng.sample(labels, rng.randint(1, min(5, len(labels)))) for _ in range(3)]
    return [
        [item for item in rng.choice(patterns) if rng.random() < 0.85] + rng.choices(labels, k=rng.randint(0, 3))
        for _ in range(baskets or rng.randint(5, 60))
    ]


def flatten_baskets(baskets):
    return [(tid, item) for tid, basket in enumerate(baskets) for item in basket or [None]]


def enumerate_subsets(items, min_length=1, max_length=None):
    for length in range(min_length, (len(items) if max_length is None else max_length) + 1):
        yield from combinations(items, length)


def count_frequent_itemsets(baskets, min_count=None, min_support=None, related=frozenset()):
    counts = Counter(subset for basket in baskets for subset in enumerate_subsets(sorted(set(basket))))
    return {
        itemset: count
        for itemset, count in counts.items()
        if count >= (min_count or 1) and count / len(baskets) >= (min_support or 0)
        if not any(frozenset(pair) in related for pair in combinations(itemset, 2))
    }


def matches_item_filters(items, contains=None, excludes=None, only=None):
    return (
        (contains is None or bool(set(items) & set(contains)))
        and not set(items) & set(excludes or ())
        and (only is None or set(items) <= set(only))
    )


def _satisfies_constraints(itemset, options, min_length):
    is_length_valid = options.get("min_length", min_length) <= len(itemset) <= options.get("max_length", 99)
    return is_length_valid and matches_item_filters(
        itemset, *(options.get(name) for name in ("contains", "excludes", "only"))
    )


def _get_top_k(options):
    return options.get("top", None if {"min_count", "min_support"} & options.keys() else 100)


def compute_itemsets(baskets, related=frozenset(), **options):
    """Return {itemset: count} for the `options` of `frequent_itemsets`."""
    counts = count_frequent_itemsets(baskets, options.get("min_count"), options.get("min_support"), related)

    def matches_kind(itemset):
        superset_counts = [count for other, count in counts.items() if set(itemset) < set(other)]
        subset_counts = [len(baskets), *(counts[subset] for subset in enumerate_subsets(itemset, 1, len(itemset) - 1))]
        return {
            "closed": counts[itemset] not in superset_counts,
            "maximal": not superset_counts,
            "generators": counts[itemset] not in subset_counts,
        }[options["kind"]]

    top_k = _get_top_k(options)
    selected = [
        itemset
        for itemset in counts
        if _satisfies_constraints(itemset, options, 2 if top_k else 1)
        and ("kind" not in options or matches_kind(itemset))
    ]
    return {
        itemset: counts[itemset]
        for itemset in sorted(selected, key=lambda itemset: (-counts[itemset], len(itemset), itemset))[:top_k]
    }


def compute_fisher_p_value(transaction_count, antecedent_count, consequent_count, joint_count):
    upper_tail = sum(
        comb(consequent_count, x) * comb(transaction_count - consequent_count, antecedent_count - x)
        for x in range(joint_count, min(antecedent_count, consequent_count) + 1)
    )
    return float(Fraction(upper_tail, comb(transaction_count, antecedent_count)))


def apply_correction(p_values, hypothesis_count, alpha, correction):
    """Return the `p_values` that are significant at `alpha` after correcting for `hypothesis_count` tests."""
    sorted_p_values = sorted(p_values)
    if correction == "holm":
        significant_count = next(
            (rank for rank, p in enumerate(sorted_p_values) if p * (hypothesis_count - rank) > alpha),
            len(sorted_p_values),
        )
    elif correction == "bh":
        significant_count = max(
            (rank for rank, p in enumerate(sorted_p_values, 1) if p * hypothesis_count / rank <= alpha), default=0
        )
    else:
        significant_count = sum(
            p * (hypothesis_count if correction == "bonferroni" else 1) <= alpha for p in sorted_p_values
        )
    return set(sorted_p_values[:significant_count])


def compute_rules(baskets, related=frozenset(), **options):
    """Return {(antecedent, consequent): (count, antecedent_count, consequent_count)}."""
    transaction_count = len(baskets)
    counts = count_frequent_itemsets(baskets, options.get("min_count"), options.get("min_support"), related)
    candidates = {}
    for full_itemset in counts:
        if _satisfies_constraints(full_itemset, options, 2):
            for consequent in enumerate_subsets(
                full_itemset, 1, min(len(full_itemset) - 1, options.get("max_consequent", 99))
            ):
                antecedent = tuple(item for item in full_itemset if item not in consequent)
                if len(antecedent) > options.get("max_antecedent", 99):
                    continue
                sides = (("antecedent", antecedent), ("consequent", consequent))
                if all(
                    matches_item_filters(items, options.get(f"{side}_contains"), None, options.get(f"{side}_only"))
                    for side, items in sides
                ):
                    candidates[antecedent, consequent] = (counts[full_itemset], counts[antecedent], counts[consequent])

    def compute_confidence(antecedent, consequent):
        return counts[tuple(sorted(antecedent + consequent))] / counts[antecedent]

    def compute_lift(rule):
        joint_count, antecedent_count, consequent_count = candidates[rule]
        return joint_count * transaction_count / (antecedent_count * consequent_count)

    selected = [
        rule
        for rule in candidates
        if compute_confidence(*rule) >= options.get("min_confidence", 0.5)
        and compute_lift(rule) >= options.get("min_lift", 0)
    ]
    if "max_p" in options:
        p_values = {
            rule: compute_fisher_p_value(
                transaction_count, candidates[rule][1], candidates[rule][2], candidates[rule][0]
            )
            for rule in selected
        }
        significant = apply_correction(
            p_values.values(), len(candidates), options["max_p"], options.get("correction", "holm")
        )
        selected = [rule for rule in selected if p_values[rule] in significant]
    if options.get("prune_redundant"):
        selected = [
            (antecedent, consequent)
            for antecedent, consequent in selected
            if all(
                compute_confidence(subset, consequent) < compute_confidence(antecedent, consequent)
                for subset in enumerate_subsets(antecedent, 1, len(antecedent) - 1)
            )
        ]
    score_functions = {
        "count": lambda rule: candidates[rule][0],
        "lift": compute_lift,
        "confidence": lambda rule: compute_confidence(*rule),
    }
    compute_score = score_functions[options.get("by", "count")]
    selected.sort(key=lambda rule: (-compute_score(rule), len(rule[0]) + len(rule[1]), rule))
    return {rule: candidates[rule] for rule in selected[: _get_top_k(options)]}


def get_itemset_counts(rows):
    rows = rows if isinstance(rows, list) else rows.to_arrow().to_pylist()
    counts = {tuple(row["itemset"]): row["count"] for row in rows}
    assert len(counts) == len(rows)
    return counts


def get_rule_counts(rows):
    rows = rows if isinstance(rows, list) else rows.to_arrow().to_pylist()
    counts = {
        (tuple(row["antecedent"]), tuple(row["consequent"])): (
            row["count"],
            row["antecedent_count"],
            row["consequent_count"],
        )
        for row in rows
    }
    assert len(counts) == len(rows)
    return counts
