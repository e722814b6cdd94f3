"""`customer` and `min_customers`: the number of distinct customers who support each row."""

from dataclasses import replace
from typing import ClassVar

from sqlmine.extensions.base import Extension, Traits
from sqlmine.extensions.context import MiningContext
from sqlmine.extensions.pattern_column import add_pattern_column
from sqlmine.extensions.result_kind import Direction
from sqlmine.options import Options
from sqlmine.pattern_counting import count_customers
from sqlmine.sources.transaction_items import ExtraColumn
from sqlmine.templates.fragments import Sql


class Customers(Extension):
    arguments = ("customer", "min_customers")
    columns: ClassVar[dict[str, Direction]] = {"customers": "DESC"}
    needs_source = True
    #: Caches `_has_shared_transaction` across the rounds of `top`.
    _is_shared: bool | None = None

    def get_traits(self, context: MiningContext) -> Traits:
        has_minimum = bool(context.options.min_customers)
        # `.rules()` cannot apply min_customers without the source, hence drops_subsets.
        return Traits(
            [ExtraColumn("customer", str(context.options.customer))],
            filters_rows=has_minimum,
            rereads_source=True,
            drops_subsets=has_minimum,
            precedes_top=has_minimum,
        )

    def raise_min_count(self, context: MiningContext, options: Options) -> Options:
        """Raise `min_count` to `min_customers`, which is valid if each transaction has one customer."""
        min_customers = context.options.min_customers or 1
        needs_all_frequent = any(traits.needs_all_frequent for traits in context.traits)
        if min_customers <= (options.min_count or 1) or needs_all_frequent or self._has_shared_transaction(context):
            return options
        return replace(options, min_count=min_customers)

    def transform_rows(self, context: MiningContext, rows: Sql) -> Sql:
        rows = add_pattern_column(context, context.workspace.store_table("rows", rows), "customers", count_customers)
        min_customers = context.options.min_customers
        template = "SELECT * FROM $rows AS r WHERE customers >= $min_customers"
        return context.workspace.render_sql(template, rows=rows, min_customers=min_customers) if min_customers else rows

    def _has_shared_transaction(self, context: MiningContext) -> bool:
        if self._is_shared is None:
            workspace, transaction_items = context.workspace, context.transaction_items
            basket = transaction_items.get_basket_columns()
            select = workspace.render_template(
                "extensions/customers/shared_transaction",
                transaction_items=transaction_items.select,
                basket=basket,
                has_tid=transaction_items.has_tid,
            )
            self._is_shared = bool(workspace.engine.fetch_all(select))
        return self._is_shared
