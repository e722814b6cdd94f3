"""The null model of basket size. Large baskets inflate the co-occurrence of independent items.

Baskets are stratified by size. Within a size class, the sides of a rule are independent except that they compete
for capacity. `docs/bundles.md` has the assumptions.

A basket's size is its number of distinct items after `where`, including rare and excluded items but not taxonomy
ancestors. Each size up to 10 is a class, and each later class extends 15% further. For a rule with sides A and C,
each class whose baskets can contain the rule adds this to `expected_count`:

    a * c / n * (1 - u * v * crowding / m) ^ m        crowding = 1 / (s - (m - 1) / 2) - variance / mean^2

- n, a, c: the number of baskets in the class, of those with A, and of those with C.
- mean, variance: the moments of the basket size. s is the larger of the mean and the rule length.
- u, v: the capacity that A and C use, which is the sum of 1 - support over their items.
- m: the length of the shorter side.

The p-value is `scipy.stats.poisson.sf(count - 1, expected_count)`.
"""

from sqlmine.pattern_counting import count_by_class
from sqlmine.sources.transaction_items import TransactionItems, get_group_columns, match_groups
from sqlmine.templates.fragments import Sql, Table
from sqlmine.workspace import Workspace

_MIN_WARNING_LIFT = 1.2


def select_basket_sizes(workspace: Workspace, transaction_items: TransactionItems) -> Sql:
    """Rows of (`per1`.., `tid1`.., size)."""
    basket = transaction_items.get_basket_columns()
    key = workspace.render_sql("text_key(item)" if transaction_items.item.kind == "text" else "item")
    sizes = workspace.render_template(
        "extensions/size_model/basket_sizes",
        transaction_items=transaction_items.select,
        basket=basket,
        key=key,
        has_tid=transaction_items.has_tid,
    )
    return (
        sizes
        if transaction_items.per_names
        else workspace.render_sql("SELECT 0 AS per1, * FROM $sizes AS s", sizes=sizes)
    )


class SizeModel:
    """Counts itemsets per size class, and computes the expected co-occurrence count of any two of them."""

    def __init__(self, workspace: Workspace, transaction_items: TransactionItems, sizes: Sql, itemsets: Sql) -> None:
        """Only the baskets in `sizes` are counted. `itemsets` has `per1`.. and `items`."""
        self._workspace, self._per_names = workspace, transaction_items.per_names
        per = get_group_columns(transaction_items.per_names)
        baskets = workspace.materialize_template(
            "extensions/size_model/classified_baskets",
            baskets=sizes,
            basket=(*per, *transaction_items.get_tid_columns()),
        )
        patterns = workspace.render_template("extensions/size_model/patterns", itemsets=itemsets, per=per)
        self._patterns = workspace.store_table("patterns", patterns, numbered=True)
        self._members = workspace.materialize_template(
            "extensions/size_model/members",
            patterns=self._patterns,
            per=per,
            same_group=match_groups(transaction_items.per_names, "m", "s"),
        )
        self._counts = count_by_class(workspace, transaction_items, self._patterns, baskets.name)
        self._profiles = workspace.materialize_template(
            "extensions/size_model/profiles",
            counts=self._counts,
            members=self._members,
            classes=workspace.render_template("extensions/size_model/class_statistics", baskets=baskets, per=per),
            per=per,
            same_group=match_groups(transaction_items.per_names, "p", "k"),
        )
        workspace.drop_tables(baskets)

    def select_counts(self) -> Sql:
        """Rows of (`per1`.., items, pattern, count) for the itemsets that occur."""
        per = get_group_columns(self._per_names, "p")
        return self._workspace.render_template(
            "extensions/size_model/totals", counts=self._counts, patterns=self._patterns, per=per
        )

    def add_expected_count(self, rules: Table) -> Sql:
        """`rules` and a column `expected_count`. Each `antecedent` and `consequent` is one of the itemsets."""
        return self._workspace.render_template(
            "extensions/size_model/expected_counts",
            rules=rules,
            patterns=self._patterns,
            profiles=self._profiles,
            antecedent_group=match_groups(self._per_names, "r", "a"),
            consequent_group=match_groups(self._per_names, "r", "c"),
        )

    def compute_independent_counts(self, patterns: Table) -> Sql:
        """Rows of (pattern, independent_count) for `patterns`, a subset of the rows of `select_counts()`."""
        lengths = self._workspace.render_sql(
            "SELECT pattern, list_size(items) AS length FROM $rows AS w", rows=patterns
        )
        return self._workspace.render_template(
            "extensions/size_model/independent_counts",
            pattern_lengths=lengths,
            members=self._members,
            profiles=self._profiles,
        )


def add_poisson_p_value(workspace: Workspace, rows: Table, observed: str, mean: str) -> Sql:
    """`rows` with a column `p_value`, computed from the columns named by `observed` and `mean`."""
    return workspace.render_template(
        "extensions/size_model/poisson_test", rows=rows, observed=Sql(f"r.{observed}"), mean=Sql(f"r.{mean}")
    )


def build_size_bias_note(workspace: Workspace, transaction_items: TransactionItems) -> list[str]:
    """A summary note if basket sizes alone would make rules pass Fisher's test."""
    per = get_group_columns(transaction_items.per_names)
    (lift,) = workspace.engine.fetch_one(
        workspace.render_template(
            "extensions/size_model/baseline_lift", sizes=select_basket_sizes(workspace, transaction_items), per=per
        )
    )
    if (lift or 0) < _MIN_WARNING_LIFT:
        return []
    return [
        f"Basket sizes vary so much that unrelated items have a lift of about {lift:.1f}."
        " max_p does not rule that out; adjust='basket_size' does."
    ]
