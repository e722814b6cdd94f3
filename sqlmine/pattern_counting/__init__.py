"""Support counting for given itemsets in given baskets.

Each function takes `patterns`, a numbered table of `per1`.. and `items`, and identifies a pattern by its `rowid`.
A pattern is matched only against the baskets of its own group.

A pattern's baskets are the intersection of its items' baskets, rarest first, computed once per common prefix. The
cheaper of two representations is used: bitmaps for dense data and long baskets, or distinct projections for short,
sparse baskets. For `customer`, a bit represents a customer. For `value`, each row carries a partial sum.
"""

from sqlmine.pattern_counting.counts import (
    compute_design_effects,
    count_by_class,
    count_customers,
    count_patterns,
    find_matching_baskets,
)
from sqlmine.pattern_counting.type_alignment import align_group_types, align_types, cast_to_label
from sqlmine.pattern_counting.values import check_values, sum_values

__all__ = [
    "align_group_types",
    "align_types",
    "cast_to_label",
    "check_values",
    "compute_design_effects",
    "count_by_class",
    "count_customers",
    "count_patterns",
    "find_matching_baskets",
    "sum_values",
]
