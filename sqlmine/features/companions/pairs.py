"""Rules with one item on each side, shared by companions, substitutes and the recommender."""

from math import isqrt

from sqlmine.extensions.categories import filter_category_pairs
from sqlmine.extensions.context import MiningContext
from sqlmine.mining import Baskets, ItemCounts, count_items, count_pairs, encode_baskets
from sqlmine.options import Options
from sqlmine.sources.transaction_items import get_group_columns
from sqlmine.templates.fragments import Sql, Table, TemplateParameter
from sqlmine.workspace import Workspace

# A heap allocates its full size for every item, regardless of the item's rule count.
_MAX_HEAP_SIZE = 100
# A frequent pair is stored once, and again as a rule in each direction.
_ROWS_PER_PAIR = 3
# The approximate size of the self-join for one sample of items.
_SAMPLED_PAIR_COUNT = 1_000_000


def run_first_pass(context: MiningContext, options: Options, needs_lists: bool = False) -> tuple[ItemCounts, Baskets]:
    item_counts = context.filter_item_counts(count_items(context.workspace, context.transaction_items, options))
    return item_counts, encode_baskets(
        context.workspace, item_counts, options, context.build_item_predicate(), needs_lists
    )


def count_pair_rules(context: MiningContext, item_counts: ItemCounts, baskets: Baskets) -> tuple[Table, Sql]:
    """Pass 2. Return the item codes, and both rules of each frequent pair that satisfies the category constraints."""
    workspace = context.workspace
    items = store_item_counts(workspace, item_counts, baskets)
    workspace.progress.set_status(f"counting {baskets.pair_count:,} pairs")
    _check_pair_count(workspace, baskets)
    no_pairs = workspace.render_sql("SELECT 0 AS parent, 0 AS item, CAST(0 AS BIGINT) AS count")
    pairs = count_pairs(workspace, baskets) if baskets.pair_count else no_pairs
    rules = build_pair_rules(workspace, pairs, items, Sql("count"))
    return items, filter_category_pairs(context, rules, items, "antecedent", "consequent")


def _check_pair_count(workspace: Workspace, baskets: Baskets) -> None:
    """Raise LimitError from two samples of items, because one range of `count_pairs` can take gigabytes."""
    upper_bound = min(
        baskets.pair_count // max(baskets.min_count, 1), baskets.items.rows * baskets.max_group_items // 2
    )
    if upper_bound <= workspace.budget.max_rows or not baskets.lists:
        return
    stride, estimates = isqrt(baskets.pair_count // _SAMPLED_PAIR_COUNT) + 2, []
    for remainder in (0, stride // 2):
        (pair_count,) = workspace.fetch_integers(
            "features/companions/sampled_pair_count",
            baskets=baskets.select_lists(workspace),
            stride=stride,
            remainder=remainder,
            min_count=baskets.min_count,
        )
        if pair_count * stride**2 <= workspace.budget.max_rows:
            return
        estimates.append(pair_count * stride**2 * _ROWS_PER_PAIR)
    workspace.budget.check_estimates(estimates, "Before pass 2", "pairs and rules")


def store_item_counts(workspace: Workspace, counted: ItemCounts, baskets: Baskets) -> Table:
    return workspace.materialize_template(
        "features/companions/item_counts",
        per=get_group_columns(counted.transaction_items.per_names, "g"),
        items=baskets.items,
        frequent_items=baskets.frequent_items.table,
        groups=counted.groups,
    )


def build_pair_rules(workspace: Workspace, pairs: Sql, items: Table, counts: TemplateParameter) -> Sql:
    """`pairs` has two codes, `parent` and `item`, and the columns `counts`."""
    select = "SELECT as_code(parent) AS parent, as_code(item) AS item, $counts FROM $pairs AS p"
    # Materializing gives the optimizer the row count and value range, and lets all threads scan the pairs.
    stored = workspace.store_table("pairs", workspace.render_sql(select, counts=counts, pairs=pairs))
    return workspace.render_template("features/companions/pair_rules", pairs=stored, items=items, counts=counts)


def select_top_k_rules(workspace: Workspace, rules: Sql, counts: TemplateParameter, top: int) -> Table:
    """The `top` of each antecedent by the column `score`, with their `rank` and their `counts`."""
    projected = workspace.render_sql(
        "SELECT antecedent, consequent, label_rank, score, $counts FROM $rules AS r", counts=counts, rules=rules
    )
    candidates = (
        workspace.render_template("features/companions/top_k_candidates", rules=projected, top=top)
        if 0 < top <= _MAX_HEAP_SIZE
        else projected
    )
    return workspace.materialize_template("features/companions/top_k_rules", rules=candidates, top=top)
