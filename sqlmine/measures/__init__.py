"""Every measure of a rule A => C, as one expression over its four counts.

`n` is the number of baskets; `a`, `c` and `ac` are those with A, with C and with both. The other
cells of the 2x2 table are `a_only`, `c_only` and `neither`. `ratio(x, y)` is infinite where only y is
zero and NULL where both are, on every engine.
"""

from dataclasses import dataclass
from functools import cache
from types import MappingProxyType

import sqlglot
from sqlglot import exp

from sqlmine.errors import InputError, suggest_choice


@dataclass(frozen=True)
class Measure:
    formula: str
    meaning: str
    #: Other names, beyond those that differ only in case, spaces and underscores.
    aliases: tuple[str, ...] = ()


_INFORMATION = (
    "plogq(ac, a * c / n) + plogq(a_only, a * (n - c) / n)"
    " + plogq(c_only, (n - a) * c / n) + plogq(neither, (n - a) * (n - c) / n)"
)
_PHI_OPERANDS = "(n * ac - a * c), sqrt(a * c * (n - a) * (n - c))"

MEASURES = MappingProxyType({
    "support": Measure("ac / n", "Fraction of baskets with both sides"),
    "confidence": Measure("ac / a", "Fraction of A's baskets that contain C"),
    "lift": Measure("(ac * n) / (a * c)", "Confidence over C's support; 1 is independence"),
    "leverage": Measure("(ac * n - a * c) / (n * n)", "Support beyond what independence gives"),
    "conviction": Measure(
        "coalesce(ratio(a * (n - c), n * a_only), infinity)", "Expected over observed counterexamples"
    ),
    "antecedent_support": Measure("a / n", "Fraction of baskets with A", ("coverage",)),
    "consequent_support": Measure("c / n", "Fraction of baskets with C", ("rhs_support",)),
    "representativity": Measure("n / n", "Fraction of baskets with no unknown item; here always 1"),
    "zhangs_metric": Measure(
        "coalesce(ratio(ac * n - a * c, greatest(ac * (n - a), a * c_only)), 0)",
        "Association, from -1 to 1; 0 where undefined",
    ),
    "jaccard": Measure("ac / (a + c - ac)", "Baskets with both sides over baskets with either"),
    "certainty": Measure(
        "coalesce(ratio(ac * n - a * c, a * (n - c)), 0)",
        "Fraction of the uncertainty about C that A removes; 0 where undefined"
    ),
    "kulczynski": Measure("(ac / a + ac / c) / 2", "Mean confidence of both directions"),
    "added_value": Measure("ac / a - c / n", "Confidence minus C's support"),
    "centered_confidence": Measure("(n - c) / n - a_only / a", "Added value, computed from the counterexamples"),
    "casual_confidence": Measure("1 - a_only / n * (1 / a + 1 / c)", "Kodratoff's confidence, as arules defines it"),
    "casual_support": Measure("(a + c - 2 * a_only) / n", "Kodratoff's support, as arules defines it"),
    "chi_squared": Measure(f"n * power(ratio({_PHI_OPERANDS}), 2)", "Pearson's statistic for the 2x2 table"),
    "collective_strength": Measure(
        "ratio((ac + neither) * (n * n - a * c - (n - a) * (n - c)),"
        " (a * c + (n - a) * (n - c)) * (a_only + c_only))",
        "Agreement of the sides against chance, from 0 up",
    ),
    "confirmed_confidence": Measure("(ac - a_only) / a", "Confidence minus the rate of counterexamples"),
    "cosine": Measure("ac / sqrt(a * c)", "Geometric mean confidence of both directions"),
    "counterexample": Measure("(ac - a_only) / ac", "Examples minus counterexamples, over examples"),
    "doc": Measure("ac / a - ratio(c_only, n - a)", "Confidence with A minus confidence without it"),
    "gini": Measure(
        "(ac * ac + a_only * a_only) / (a * n) + ratio(c_only * c_only + neither * neither, (n - a) * n)"
        " - (c * c + (n - c) * (n - c)) / (n * n)",
        "Drop in C's Gini impurity from knowing A",
    ),
    "imbalance": Measure("abs(a - c) / (a + c - ac)", "How unequal the two sides' supports are"),
    "implication_index": Measure(
        "ratio(a_only - a * (n - c) / n, sqrt(a * (n - c) / n))", "Z-score of the counterexample count"
    ),
    "importance": Measure(
        "ln((ac + 1) * (n - a + 2) / ((c_only + 1) * (a + 2))) / ln(10)", "Log ratio of smoothed confidences"
    ),
    "j_measure": Measure(
        "(plogq(ac, a * c / n) + plogq(a_only, a * (n - c) / n)) / n", "Information about C that A carries"
    ),
    "kappa": Measure(
        "ratio(2 * (n * ac - a * c), a * (n - c) + c * (n - a))", "Cohen's agreement beyond chance"
    ),
    "klosgen": Measure("sqrt(ac / n) * (ac / a - c / n)", "Added value, weighted by support"),
    "lambda": Measure(
        "ratio(greatest(ac, a_only) + greatest(c_only, neither) - greatest(c, n - c), least(c, n - c))",
        "Goodman and Kruskal's drop in errors when predicting C",
    ),
    "laplace": Measure("(ac + 1) / (a + 2)", "Confidence, smoothed toward one half"),
    "least_contradiction": Measure("(ac - a_only) / c", "Examples minus counterexamples, over C's baskets"),
    "lerman": Measure("(ac - a * c / n) / sqrt(a * c / n)", "Z-score of the example count"),
    "max_confidence": Measure("ac / least(a, c)", "The higher confidence of both directions"),
    "mutual_information": Measure(
        f"ratio({_INFORMATION}, least(-plogq(a, n) - plogq(n - a, n), -plogq(c, n) - plogq(n - c, n)))",
        "Shared information over the smaller entropy",
    ),
    "odds_ratio": Measure("ratio(ac * neither, a_only * c_only)", "Odds of C with A over odds without"),
    "phi": Measure(f"ratio({_PHI_OPERANDS})", "Correlation of the two sides"),
    "ralambondrainy": Measure("a_only / n", "Fraction of baskets that contradict the rule"),
    "relative_risk": Measure("ratio(ac * (n - a), a * c_only)", "Confidence with A over confidence without it"),
    "rld": Measure(
        "ratio(abs(n * ac - a * c), abs(n * ac - a * c)"
        " + n * CASE WHEN n * ac > a * c THEN least(a_only, c_only) ELSE least(ac, neither) END)",
        "Relative linkage disequilibrium",
    ),
    "rule_power_factor": Measure("ac / n * ac / a", "Support times confidence"),
    "sebag": Measure("ratio(ac, a_only)", "Examples over counterexamples"),
    "std_lift": Measure(
        "coalesce(ratio(ac - greatest(a + c - n, 1), least(a, c) - greatest(a + c - n, 1)), 1)",
        "Lift within its possible range, from 0 to 1, with no correction for thresholds",
    ),
    "varying_liaison": Measure("(ac * n) / (a * c) - 1", "Lift minus one"),
    "yule_q": Measure(
        "ratio(ac * neither - a_only * c_only, ac * neither + a_only * c_only)", "Odds ratio, from -1 to 1"
    ),
    "yule_y": Measure(
        "ratio(sqrt(ac * neither) - sqrt(a_only * c_only), sqrt(ac * neither) + sqrt(a_only * c_only))",
        "Root of the odds ratio, from -1 to 1",
    ),
})  # fmt: skip

STANDARD_MEASURES = ("support", "confidence", "lift", "leverage", "conviction")

_VARIABLE_SQL = {
    "n": "CAST(n AS DOUBLE)",
    "a": "CAST(antecedent_count AS DOUBLE)",
    "c": "CAST(consequent_count AS DOUBLE)",
    "ac": "CAST(count AS DOUBLE)",
    "a_only": "CAST(antecedent_count - count AS DOUBLE)",
    "c_only": "CAST(consequent_count - count AS DOUBLE)",
    "neither": "CAST(n - antecedent_count - consequent_count + count AS DOUBLE)",
    "infinity": "CAST('Infinity' AS DOUBLE)",
}
_FUNCTION_SQL = {
    "RATIO": "(CASE WHEN (:x) = 0 AND (:y) = 0 THEN NULL WHEN (:y) = 0"
    " THEN sign(:x) * CAST('Infinity' AS DOUBLE) ELSE (:x) / (:y) END)",
    "PLOGQ": "(CASE WHEN (:x) > 0 THEN (:x) * ln((:x) / (:y)) ELSE 0 END)",
}


def is_measure(name: str) -> bool:
    return _normalize_name(name) in _CANONICAL_NAMES


def resolve_measure_name(name: str) -> str:
    """Return the key in `MEASURES` for `name`, which may be mlxtend's (`antecedent support`) or arules' spelling."""
    if not is_measure(name):
        raise InputError(f"There is no measure {name!r}. {suggest_choice(name, MEASURES)}")
    return _CANONICAL_NAMES[_normalize_name(name)]


@cache
def build_measure_sql(name: str) -> exp.Expr:
    """The measure over the columns `count`, `antecedent_count`, `consequent_count` and `n`."""
    root = exp.Paren(this=sqlglot.parse_one(MEASURES[resolve_measure_name(name)].formula))
    for node in reversed(list(root.find_all(exp.Column, exp.Anonymous))):
        if isinstance(node, exp.Column):
            node.replace(sqlglot.parse_one(_VARIABLE_SQL[node.name]))
        else:
            x, y = node.expressions
            node.replace(exp.replace_placeholders(sqlglot.parse_one(_FUNCTION_SQL[node.name.upper()]), x=x, y=y))
    return root


def _normalize_name(name: str) -> str:
    return name.lower().replace("_", "").replace(" ", "")


_CANONICAL_NAMES = {
    _normalize_name(alias): name for name, measure in MEASURES.items() for alias in (name, *measure.aliases)
}
