"""Describes the confirmed bundles, and selects a short, non-redundant list.

Two bundles are near-duplicates if they share more than half of the shorter one's items. The one with the higher
log-likelihood ratio against independent items is retained, unless the other's excess count is more than three times
its count. The ratio is `count * ln(count / expected) - (count - expected)`.

Bundles are ranked by that ratio against the best split, of the bundle or of its strongest subset, with the lift
capped at 10. An item's nth bundle has its score divided by n. An item occurs in at most a fifth of `top` bundles, or
in one if `top` is below 10.
"""

from sqlmine.features.discover.holdout_split import HoldoutSplit
from sqlmine.sources.transaction_items import get_group_columns
from sqlmine.templates.fragments import Sql, Table
from sqlmine.workspace import Workspace

_PERCENT_TEXT = "CASE WHEN $x < 0.5 THEN 'under 1' ELSE CAST(CAST(floor($x + 0.5) AS INT) AS TEXT) END || '%'"


def describe_bundles(split: HoldoutSplit, bundles: Table, names: Sql) -> Sql:
    """Rows of `sql/features/discover/descriptions.sql`. `names` has rows of (code, name)."""
    workspace = split.workspace
    confidence, expected_confidence = (
        workspace.render_sql(
            _PERCENT_TEXT,
            x=workspace.render_sql("100 * CAST($count AS DOUBLE) / b.antecedent_count", count=Sql(column)),
        )
        for column in ("b.count", "b.expected_count")
    )
    return workspace.render_template(
        "features/discover/descriptions",
        bundles=bundles,
        items=split.items,
        groups=split.groups,
        names=names,
        per=get_group_columns(split.source.per_names, "g"),
        confidence=confidence,
        expected_confidence=expected_confidence,
    )


def select_top_bundles(workspace: Workspace, described: Sql, top: int, by: str | None) -> Table:
    """The `top` bundles of each group by `by` and then score, with a `rank`. An item is in at most `top` / 5."""
    bundles = workspace.store_table("described", described)
    return workspace.materialize_template(
        "features/discover/top_bundles",
        bundles=bundles,
        sort_key=Sql(by) if by else 0,
        top=top,
        max_per_item=max(top // 5, 1),
    )
