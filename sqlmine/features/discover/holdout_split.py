"""Encodes the transaction items as baskets of codes, and splits them into a training set and a holdout set."""

from dataclasses import dataclass

from sqlmine.mining import ItemCounts
from sqlmine.mining.item_codes import assign_item_codes
from sqlmine.mining.sampling import build_uniform_variate
from sqlmine.options import Options
from sqlmine.sources.transaction_items import TransactionItems, get_group_columns, match_groups
from sqlmine.templates.fragments import TRUE, Sql, Table
from sqlmine.workspace import Workspace

# In a smaller group, halving the evidence costs more test power than the correction for all itemsets does.
MIN_SPLIT_BASKETS = 2500


@dataclass(frozen=True)
class HoldoutSplit:
    workspace: Workspace
    source: TransactionItems
    #: Rows of (grp, `per1`.., n, min_count).
    groups: Table
    #: Rows of `sql/features/discover/items.sql`, with a column `code`.
    items: Table
    #: Rows of `sql/features/discover/holdout_split.sql`, numbered.
    baskets: Table
    #: A group with fewer baskets is not split: all of them are in both sets.
    min_split_baskets: int

    def unnest_baskets(self, baskets: Sql, with_customer: bool = False) -> TransactionItems:
        """Rows of (per1, tid1, items) as transaction items. `per1` is the group number, and the items are codes."""
        keys = [Sql(name) for name in ("per1", "tid1", *(["customer"] if with_customer else []))]
        select = self.workspace.render_sql(
            "SELECT $keys, unnest(items) AS item FROM $baskets AS b", keys=keys, baskets=baskets
        )
        return TransactionItems(select, self.source.item, ("tid",), ("grp",)).resolve_types(self.workspace.engine)


def split_baskets(
    workspace: Workspace, transaction_items: TransactionItems, item_counts: ItemCounts, options: Options
) -> HoldoutSplit:
    # Without a correction, only a holdout set protects against selection bias.
    min_split_baskets = MIN_SPLIT_BASKETS if options.has_correction else 0
    per = get_group_columns(transaction_items.per_names, "g")
    keyed = workspace.render_template(
        "features/discover/items", item_counts=item_counts.item_counts, groups=item_counts.groups, per=per
    )
    items = assign_item_codes(workspace, keyed, Sql("grp, item"), first_code=1)
    baskets = workspace.render_template(
        "features/discover/baskets",
        transaction_items=transaction_items.select,
        items=items,
        same_group=match_groups(transaction_items.per_names, "l", "i") if transaction_items.per_names else TRUE,
        has_tid=transaction_items.has_tid,
        basket=transaction_items.get_basket_columns("l"),
        customer=_build_customer_key(workspace, transaction_items),
    )
    basket_table = workspace.store_table("baskets", baskets, numbered=True)
    by_customer = "dense_rank() OVER (PARTITION BY grp ORDER BY customer ASC NULLS LAST)"
    customer_number = workspace.render_sql(by_customer) if "customer" in transaction_items.extras else 0
    variate = build_uniform_variate(workspace, Sql("basket_hash"))
    select = workspace.render_template(
        "features/discover/holdout_split",
        baskets=basket_table,
        items=items,
        customer_number=customer_number,
        variate=variate,
        groups=item_counts.groups,
        min_split_baskets=min_split_baskets,
    )
    split = workspace.store_table("holdout_split", select, numbered=True, plan="as_written")
    workspace.drop_tables(basket_table)
    return HoldoutSplit(workspace, transaction_items, item_counts.groups, items, split, min_split_baskets)


def _build_customer_key(workspace: Workspace, transaction_items: TransactionItems) -> Sql:
    """The customer of a row, in a type that every engine can sort."""
    if "customer" not in transaction_items.extras:
        return workspace.render_sql("CAST(NULL AS INT)")
    is_sortable = transaction_items.extras["customer"].kind not in ("boolean", "other")
    return workspace.render_sql("l.customer" if is_sortable else "as_label(CAST(l.customer AS TEXT))")
