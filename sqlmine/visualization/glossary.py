"""The title, description and number format of each metric that a result can have."""

from dataclasses import dataclass, replace
from typing import Literal

from sqlmine.measures import MEASURES

type NumberFormat = Literal["count", "fraction", "ratio", "probability", "number"]


@dataclass(frozen=True)
class Term:
    title: str
    description: str
    number_format: NumberFormat = "number"
    lower_is_better: bool = False
    #: Whether the metric is shown by default.
    is_main: bool = True


# The placeholders depend on the result; `ColumnRoles.get_term` supplies their values.
_TERMS = {
    "count": Term("{Unit} {count_suffix}", "The number of {unit} that {match}{condition}.", "count"),
    "support": Term("Support", "The share of {all} that {match}{condition}.", "fraction"),
    "confidence": Term(
        "Confidence",
        "Of the {unit} with the “if” products, the share that {have} the “then” products{condition}.",
        "fraction",
    ),
    "lift": Term(
        "Lift",
        "How many times as likely the “then” products are with the “if” products as in {all}."
        " 1 means no link, and less means less likely.",
        "ratio",
    ),
    "adjusted_lift": Term(
        "Adjusted lift",
        "How many times as often it occurs as {chance} would explain. Unlike plain lift, it allows for large baskets"
        " holding a bit of everything. 1 means no link.",
        "ratio",
    ),
    "expected_count": Term("Expected", "The number of {unit} that {chance} would explain."),
    "p_value": Term(
        "P-value",
        "How likely chance alone is to give {evidence}. The smaller it is, the harder that is to explain as luck.",
        "probability",
        lower_is_better=True,
    ),
    "customers": Term("Customers", "The number of different customers behind those {unit}.", "count"),
    "value": Term("Value", "What these products add up to in the {unit} that hold them all, such as their revenue."),
    "excess_value": Term(
        "Excess value", "The part of the value that comes from the {unit} beyond the number expected by chance."
    ),
    "length": Term("Products", "The number of products in it.", "count", is_main=False),
    "rank": Term("Rank", "The place in {list}. 1 is the best.", "count", lower_is_better=True),
    "score": Term("Score", "The figure by which each product's list is ranked. Higher is better."),
    "weight": Term("Weight", "What the “if” product in a cart adds to the case for recommending the other."),
    "antecedent_count": Term(
        "{Unit} with “if”", "The number of {unit} with the “if” products.", "count", is_main=False
    ),
    "consequent_count": Term(
        "{Unit} {consequent_suffix} “then”",
        "The number of {unit} that {have} the “then” products{condition}.",
        "count",
        is_main=False,
    ),
    "leverage": Term(
        "Leverage",
        "Support, less the support that it would have if its two sides had no link.",
        "fraction",
        is_main=False,
    ),
    "conviction": Term(
        "Conviction",
        "How many times as often the rule would fail if its two sides had no link. ∞ means that it never fails.",
        "ratio",
        is_main=False,
    ),
}


def build_term(column: str, substitutions: dict[str, str]) -> Term:
    """Return the term for `column`, with `substitutions` applied to its placeholders."""
    if column.startswith("was_"):
        current = build_term(column.removeprefix("was_"), substitutions)
        description = f"“{current.title}” in the data where it was first found."
        return replace(current, title=f"{current.title} before", description=description, is_main=column != "was_count")
    if template := _TERMS.get(column):
        return replace(
            template,
            title=template.title.format_map(substitutions),
            description=template.description.format_map(substitutions),
        )
    title = column.replace("_", " ").capitalize()
    if measure := MEASURES.get(column):
        return Term(title, f"{measure.meaning}. A is the “if” side, and C the “then” side.")
    return Term(title, f"The column {column} of the result.", is_main=False)
