"""Describes a source by its counts, basket sizes and most frequent items."""

from itertools import accumulate

from sqlmine.mining import SourceStatistics
from sqlmine.templates.fragments import Sql, Table
from sqlmine.visualization.display import describe_anomalies, format_table
from sqlmine.workspace import Workspace

_LISTED_ITEM_COUNT = 5
_TABLE_WIDTH = 100


def compute_profile(
    workspace: Workspace,
    statistics: SourceStatistics,
    supports: Sql,
    length_counts: dict[int, int],
    names: Table | None,
    customer_count: int | None,
) -> list[str]:
    """`supports` has rows of (item, count), and `length_counts` the number of nonempty baskets of each length."""
    customers = "" if customer_count is None else f" of {customer_count:,} customers"
    lines = [f"{statistics.baskets:,} baskets{customers}, with {statistics.items:,} different items"]
    if length_counts:
        select = workspace.render_template(
            "features/transactions/most_frequent_items",
            supports=supports,
            names=names or workspace.render_sql("SELECT '' AS code, '' AS name WHERE FALSE"),
            limit=_LISTED_ITEM_COUNT,
        )
        rows = [[name, count, count / statistics.baskets] for name, count in workspace.engine.fetch_all(select)]
        lines.append(_describe_lengths(length_counts, statistics.baskets))
        lines += format_table(["commonest items", "count", "support"], rows, _TABLE_WIDTH).split("\n")
    return [*lines, *describe_anomalies(statistics)]


def _describe_lengths(length_counts: dict[int, int], basket_count: int) -> str:
    counts = {0: basket_count - sum(length_counts.values()), **dict(sorted(length_counts.items()))}
    cumulative_counts = dict(zip(counts, accumulate(counts.values()), strict=True))

    def find_percentile(percent: int) -> int:
        return next(length for length, count in cumulative_counts.items() if 100 * count >= percent * basket_count)

    mean = sum(length * count for length, count in counts.items()) / basket_count
    small_count = counts[0] + counts.get(1, 0)
    return (
        f"Different items in a basket: mean {mean:,.1f}, median {find_percentile(50):,},"
        f" 90th percentile {find_percentile(90):,}, maximum {max(counts):,}."
        f" {small_count / basket_count:.0%} of the baskets have fewer than two."
    )
