"""`value`: the sum of a value expression over each row's items in its supporting transactions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from sqlmine.extensions import value_bounds
from sqlmine.extensions.base import Extension, Traits
from sqlmine.extensions.context import MiningContext
from sqlmine.extensions.pattern_column import add_pattern_column, select_grouped_items
from sqlmine.extensions.result_kind import Direction
from sqlmine.mining import Level
from sqlmine.options import EXCESS_VALUE
from sqlmine.pattern_counting import check_values, sum_values
from sqlmine.sources.source_table import Origin
from sqlmine.sources.transaction_items import ExtraColumn, TransactionItems, match_groups
from sqlmine.templates.fragments import Sql, Table
from sqlmine.workspace import Workspace


class Value(Extension):
    arguments = ("value",)
    columns: ClassVar[dict[str, Direction]] = {"value": "DESC"}
    needs_source = True

    def get_traits(self, context: MiningContext) -> Traits:
        value_column = ExtraColumn("value", str(context.options.value), "expression", of_item=True)
        return Traits([value_column], rereads_source=True, precedes_top=context.options.by == EXCESS_VALUE)

    def extend_input(
        self, context: MiningContext, transaction_items: TransactionItems
    ) -> tuple[TransactionItems, Origin]:
        check_values(context.workspace, transaction_items)
        return transaction_items, Origin()

    def prune_levels(self, context: MiningContext, levels: list[Level], items: Table, groups: Table) -> list[Level]:
        top = self._get_prunable_top(context, context.extensions)
        if not top or context.needs_subsets:
            return levels
        return value_bounds.prune_levels(context, levels, items, groups, top)

    def transform_rows(self, context: MiningContext, rows: Sql) -> Sql:
        extensions, table = context.extensions, context.workspace.store_table("rows", rows)
        top = self._get_prunable_top(context, extensions[extensions.index(self) :])
        if top and value_bounds.should_prune(table.rows, top, context.mined.statistics.groups):
            table = value_bounds.select_top_k_candidates(context, table, top)
        return add_pattern_column(context, table, "value", partial(self._sum_values, context))

    def _get_prunable_top(self, context: MiningContext, extensions: Sequence[Extension]) -> int | None:
        """Return `top` if rows are ranked by value and none of `extensions` filters rows, else None."""
        can_prune = context.options.by == "value" and not any(
            extension.get_traits(context).filters_rows for extension in extensions
        )
        return context.options.top if can_prune else None

    def _sum_values(
        self, context: MiningContext, workspace: Workspace, transaction_items: TransactionItems, patterns: Table
    ) -> Table:
        """With fixed prices, a pattern's value is its unit value times its count, with no transaction scan."""
        prices = self._find_fixed_prices(context, transaction_items, patterns)
        if prices is None:
            return sum_values(workspace, transaction_items, patterns)
        unit_values = sum_values(
            workspace, replace(transaction_items, select=prices.name, tid_names=("tid",)), patterns
        )
        return workspace.materialize_template(
            "extensions/value/total_values", unit_values=unit_values, patterns=patterns
        )

    def _find_fixed_prices(
        self, context: MiningContext, transaction_items: TransactionItems, patterns: Table
    ) -> Table | None:
        """Return one row per item, or None if a value varies or an item repeats within a transaction."""
        workspace = context.workspace
        if not context.mining_result:
            return None
        prices = workspace.materialize_template(
            "extensions/value/prices",
            transaction_items=select_grouped_items(context),
            per=context.get_group_columns(),
            has_tid=transaction_items.has_tid,
        )
        if workspace.fetch_one("SELECT count(*) FROM $prices AS p WHERE NOT is_fixed", prices=prices)[0]:
            return None
        (unpriced_count,) = workspace.fetch_integers(
            "extensions/value/unpriced_count",
            patterns=patterns,
            prices=prices,
            frequent=context.mined.frequent.select,
            per=context.get_group_columns(),
            same_price_group=match_groups(context.per_names, "p", "f"),
            same_item_group=match_groups(context.per_names, "p", "m"),
        )
        return None if unpriced_count else prices


class ExcessValue(Extension):
    """`by="excess_value"`: the part of a row's `value` that its expected count does not explain."""

    columns: ClassVar[dict[str, Direction]] = {EXCESS_VALUE: "DESC"}

    def transform_rows(self, context: MiningContext, rows: Sql) -> Sql:
        select = "SELECT *, CAST(value AS DOUBLE) * (count - expected_count) / count AS excess_value FROM $rows AS r"
        return context.workspace.render_sql(select, rows=context.workspace.store_table("rows", rows))
