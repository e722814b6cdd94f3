"""`cross_category` and `same_category`: keep the rows whose items span several categories, or lie in one."""

from typing import ClassVar

from sqlmine.extensions.base import Extension, Traits
from sqlmine.extensions.context import MiningContext
from sqlmine.extensions.item_mapping import get_mapping_columns, read_item_mapping
from sqlmine.mining import ItemCounts
from sqlmine.sources.source_table import Origin
from sqlmine.sources.transaction_items import TransactionItems
from sqlmine.templates.fragments import FALSE, TRUE, Sql, Table


class CategoryConstraint(Extension):
    """An item with no category is in a category of its own."""

    needs_source = True
    #: The required value of "the items span two or more categories".
    is_cross: ClassVar[Sql]
    #: Rows of (code, name): an item and its category, both as text.
    categories: Table

    def get_traits(self, context: MiningContext) -> Traits:
        extra_columns = get_mapping_columns(context, self.arguments[0])
        return Traits(extra_columns, filters_rows=True, drops_subsets=True, precedes_top=True)

    def extend_input(
        self, context: MiningContext, transaction_items: TransactionItems
    ) -> tuple[TransactionItems, Origin]:
        self.categories, origin = read_item_mapping(
            context, transaction_items, self.arguments[0], "category", "categories"
        )
        return transaction_items, origin

    def filter_item_counts(self, context: MiningContext, item_counts: ItemCounts) -> ItemCounts:
        """Count the items with no category, which reveals mismatched codes. Filters nothing."""
        (count,) = context.workspace.fetch_integers(
            "extensions/categories/uncategorized_count", items=item_counts.item_counts, categories=self.categories
        )
        if count:
            self.notes = [f"Items with no category in {self.arguments[0]}, each counted as its own: {count:,}."]
        return item_counts

    def transform_rows(self, context: MiningContext, rows: Sql) -> Sql:
        return context.workspace.render_template(
            "extensions/categories/filter_itemsets",
            rows=context.workspace.store_table("rows", rows),
            items=context.full_itemset,
            categories=self.categories,
            is_cross=self.is_cross,
        )


class CrossCategory(CategoryConstraint):
    arguments = ("cross_category",)
    is_cross = TRUE


class SameCategory(CategoryConstraint):
    arguments = ("same_category",)
    is_cross = FALSE


def filter_category_pairs(context: MiningContext, pairs: Sql, items: Table, left: str, right: str) -> Sql:
    """Select the `pairs` that satisfy the run's category constraints, if it has any.

    The columns `left` and `right` of `pairs` are codes of `items`, which has the columns `code` and `item`.
    """
    workspace = context.workspace
    for constraint in context.get_extensions(CategoryConstraint):
        pairs = workspace.render_template(
            "extensions/categories/filter_pairs",
            pairs=pairs,
            categories=workspace.materialize_template(
                "extensions/categories/category_numbers", items=items, categories=constraint.categories
            ),
            left=Sql(f"p.{left}"),
            right=Sql(f"p.{right}"),
            is_cross=constraint.is_cross,
        )
    return pairs
