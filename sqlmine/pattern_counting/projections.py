"""Pattern matching in the distinct projections of the baskets. In sparse data they are far fewer than the baskets."""

from sqlmine.pattern_counting.prefix_tree import CostStatistics, PrefixTree, Tidsets
from sqlmine.templates.fragments import Select, Sql, Table

IS_ROOT = Sql("code = root")
# Costs relative to one lookup in the prefix tree: a membership test, one comparison in it, and merging a projection.
_TEST_COST, _COMPARISON_COST, _PROJECTION_COST = 0.25, 0.01, 0.7
# Longer baskets have fewer equal projections. From this length on, none are expected.
_UNMERGED_LENGTH = 50


def should_project(tree: PrefixTree, alternative_cost: float) -> bool:
    """Whether building and searching the projections costs less than `alternative_cost` lookups."""
    distinct_fraction = min(tree.statistics.weighted_length / _UNMERGED_LENGTH, 1)
    return _estimate_cost(tree.statistics) + tree.statistics.tidlist_rows * distinct_fraction < alternative_cost


def _estimate_cost(statistics: CostStatistics) -> int:
    test_cost = _TEST_COST + statistics.weighted_length * _COMPARISON_COST
    return round(statistics.test_count * test_cost + statistics.projection_count * _PROJECTION_COST)


def project_baskets(tree: PrefixTree, baskets: Sql | Table) -> Select:
    """One row per row of `baskets` and projection, with the columns `root` and `members` added."""
    tree.check_work(_estimate_cost(tree.statistics))
    return tree.workspace.render_template(
        "pattern_counting/projections", baskets=baskets, extension_items=tree.extension_items
    )


def compute_partials(tree: PrefixTree, baskets: Sql, over_baskets: str, over_partials: str) -> Table:
    """Rows of (prefix, class, partial_value). `over_baskets` and `over_partials` are SQL aggregates."""
    workspace = tree.workspace
    select = workspace.render_template(
        "pattern_counting/merged_projections",
        projections=project_baskets(tree, baskets),
        aggregate=workspace.render_sql(over_baskets),
    )
    merged = workspace.store_table("projections", select, plan="as_written")
    tidsets = workspace.materialize_template("pattern_counting/projection_tidsets", projections=merged)
    tidlists = tree.traverse_levels(Tidsets(tidsets, IS_ROOT), "pattern_counting/projection_tidlists")
    select = workspace.render_template(
        "pattern_counting/projection_partials",
        projections=merged,
        tidlists=tidlists,
        aggregate=workspace.render_sql(over_partials),
    )
    return workspace.store_table("partials", select, plan="as_written")
