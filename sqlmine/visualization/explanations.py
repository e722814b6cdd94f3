"""Explains a row in sentences, for results whose column names do not explain themselves."""

from dataclasses import dataclass
from typing import Any

from sqlmine.execution.description import Description
from sqlmine.visualization.text import sanitize_text

type Row = dict[str, Any]

NEXT_BASKET_EVALUATION = "next_basket_evaluation"
# `Description.parameters` omits an argument that has its default value.
_DEFAULT_TOP = 10
# Maps each rate of an evaluation to its title and its sentence.
_RATE_TEXTS = {
    "recall": (
        "The model",
        "On average, a list of {top:,} from the model held {rate} of the products in a customer's next basket.",
    ),
    "own_history_recall": ("Own most-bought", "A list of the customer's own most-bought products held {rate}."),
    "best_seller_recall": ("Best-sellers", "A list of the best-sellers held {rate}."),
    "hit_rate": (
        "At least one hit",
        "For {rate} of the customers, the model's list held a product that they bought next.",
    ),
}


@dataclass(frozen=True)
class Finding:
    title: str
    headline: str
    sentence: str


def describe_evaluation(description: Description, row: Row) -> list[Finding]:
    rates = {name: f"{row[name]:.1%}" for name in _RATE_TEXTS}
    top = description.parameters.get("top", _DEFAULT_TOP)
    return [
        Finding(title, rates[name], text.format(rate=rates[name], top=top))
        for name, (title, text) in _RATE_TEXTS.items()
    ]


def explain_first_row(description: Description, row: Row) -> list[str]:
    """Return the lines that explain `row`, or none if its kind needs no explanation."""

    def get_label(column: str) -> str:
        return repr(str(row[f"{column}_label" if description.has_labels else column]))

    if description.kind == NEXT_BASKET_EVALUATION:
        return [finding.sentence for finding in describe_evaluation(description, row)]
    if description.kind == "substitutes":
        text = (
            f"{_format_count(row['customers'], 'customer')} bought both {get_label('item')} and"
            f" {get_label('substitute')}. The two shared {_format_count(row['count'], 'basket')},"
            f" against {row['expected_count']:,.1f} if those customers had chosen them independently."
        )
    elif description.kind == "next_baskets":
        text = (
            f"{get_label('item')} is number {row['rank']} on the list of what customer {row['customer']} may buy next."
            " The score ranks a list, and is not a probability."
        )
    elif description.kind == "sequential_rules" and row.get("expected_count") is not None:
        text = (
            f"the rule was followed {_format_count(row['count'], 'time')}, against {row['expected_count']:,.1f}"
            " if each customer's visits had come in a random order."
        )
    elif "excess_value" not in description.per and (row.get("excess_value") or 0) > 0:
        text = f"of a value of {row['value']:,.2f}, {row['excess_value']:,.2f} is beyond what chance would give."
    else:
        return []
    return [sanitize_text(f"First row: {text}")]


def _format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
