"""The headings and definitions of the report, by result kind."""

from dataclasses import dataclass, field, replace

from sqlmine.visualization.glossary import Term


@dataclass(frozen=True)
class Wording:
    title: str = "What is bought together"
    #: The table header of each item column. Empty selects the default for the number of item columns.
    side_titles: tuple[str, ...] = ()
    #: The glossary's definitions of the rows, if they are neither rules nor itemsets.
    definitions: dict[str, str] = field(default_factory=dict)
    caveat: str = (
        "Products that sell together need not sell each other."
        " Try a change on a small scale, and compare sales before and after."
    )
    #: For sequential rules: the time window of the consequent, and whether repeat purchases count.
    consequent_condition: str = ""
    #: The metrics whose meaning differs from that in `glossary`.
    terms: dict[str, Term] = field(default_factory=dict)


_SEQUENTIAL_RULES = Wording(
    "What is bought next",
    terms={
        "adjusted_lift": Term(
            "Adjusted lift",
            "How many times as often the rule is followed as it would be if each customer's visits had come in a random"
            " order. Unlike plain lift, it allows for each customer's favourites. 1 means that order does not matter.",
            "ratio",
        ),
        "expected_count": Term(
            "Expected",
            "The average number of visits that would follow the rule if each customer's visits had come in a random"
            " order.",
        ),
    },
)
_SUBSTITUTES = Wording(
    "What to offer instead",
    side_titles=("Product", "Substitute"),
    definitions={
        "Substitute": "A product that shares more customers with another than chance gives."
        " It ranks higher the more seldom those customers put both in one basket."
    },
    caveat="The data shows what customers bought, and not what they would accept when a product is missing."
    " A product that was renamed also shows as a substitute of its old name.",
    terms={
        "rank": Term("Rank", "The place among the product's substitutes. 1 is the best.", "count", True),
        "customers": Term("Customers", "The number of customers who bought both, in one basket or apart.", "count"),
        "count": Term("Baskets with both", "The number of those customers' baskets that hold both.", "count", True),
        "expected_count": Term(
            "Expected with both",
            "The number of baskets that would hold both, if those customers chose them independently.",
        ),
        "score": Term(
            "Score", "Higher with more shared customers than chance gives, and with fewer baskets that hold both."
        ),
    },
)
_NEXT_BASKETS = Wording(
    "What each customer may buy next",
    side_titles=("Product",),
    definitions={"List": "The products that a customer is likeliest to buy at the next visit, repeats included."},
    caveat="A list is a forecast. It does not say that offering a product will raise its sales.",
    terms={
        "rank": Term("Rank", "The place in the customer's list. 1 is the best.", "count", True),
        "score": Term(
            "Score",
            "The figure by which a list is ranked, from the customer's own purchases and the shop's best-sellers."
            " It is not a probability.",
        ),
    },
)
_WORDINGS = {
    "itemsets": Wording("Products in the same basket"),
    "bundles": Wording("Bundles worth a look"),
    "companions": Wording("What goes with each product"),
    "recommender": Wording("What to recommend"),
    "sequential_rules": _SEQUENTIAL_RULES,
    "substitutes": _SUBSTITUTES,
    "next_baskets": _NEXT_BASKETS,
}


def get_wording(kind: str, side_count: int) -> Wording:
    wording = _WORDINGS.get(kind, Wording())
    return replace(wording, side_titles=wording.side_titles or (("If", "Then") if side_count == 2 else ("Products",)))
