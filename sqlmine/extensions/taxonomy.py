"""`taxonomy`: ancestors become items, and no itemset contains both an item and its ancestor."""

from dataclasses import replace
from itertools import combinations

from sqlmine.backends import Column
from sqlmine.errors import InputError
from sqlmine.extensions.base import LevelFilter, Traits
from sqlmine.extensions.context import MiningContext
from sqlmine.mining import Level
from sqlmine.pattern_counting.type_alignment import cast_to_label
from sqlmine.sources.loader import open_table
from sqlmine.sources.source_table import Origin
from sqlmine.sources.transaction_items import TransactionItems
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Sql, Table


class Taxonomy(LevelFilter):
    arguments = ("taxonomy",)
    needs_source = True
    #: Rows of (label, ancestor), where the label is an item or itself an ancestor.
    ancestors: Table | None = None

    def get_traits(self, context: MiningContext) -> Traits:
        return Traits(rereads_source=True)

    def extend_input(
        self, context: MiningContext, transaction_items: TransactionItems
    ) -> tuple[TransactionItems, Origin]:
        workspace, quote = context.workspace, context.workspace.engine.quote
        rows = open_table(workspace, context.options.taxonomy, context.options)
        if len(rows.columns) < 2 or any(column.is_list for column in rows.columns):
            raise InputError("taxonomy needs a column of items, and a column for each level above them.")
        labels = [
            self._build_label(context, quote.quote_name(column.name), column, f"{name}=" if level else "")
            for level, (name, column) in enumerate(zip(rows.labels, rows.columns, strict=True))
        ]
        template = "SELECT $child AS label, $ancestor AS ancestor FROM $rows"
        edges = syntax.build_union(
            workspace.render_sql(template, child=child, ancestor=ancestor, rows=rows.from_clause)
            for child, ancestor in combinations(labels, 2)
        )
        self.ancestors = workspace.materialize_template("extensions/taxonomy/ancestors", edges=edges)
        label = self._build_label(context, Sql("l.item"), transaction_items.item)
        taxonomy_items = workspace.render_sql("SELECT $item AS label FROM $rows", item=labels[0], rows=rows.from_clause)
        self._check_coverage(context, transaction_items, label, taxonomy_items)
        columns = transaction_items.get_non_item_columns("l")
        table = workspace.materialize_template(
            "extensions/taxonomy/extend_transactions",
            transaction_items=transaction_items.select,
            ancestors=self.ancestors,
            columns=columns,
            label=label,
        )
        return replace(transaction_items, select=table.name).resolve_types(workspace.engine), rows.origin

    def filter_level(self, context: MiningContext, levels: list[Level], items: Table) -> Table:
        assert self.ancestors
        level = levels[-1]
        unrelated = context.workspace.materialize_template(
            "extensions/taxonomy/unrelated_itemsets",
            frequent=level.table,
            ancestors=self.ancestors,
            items=items,
            last_item=syntax.get_item(level.k, "f"),
            prefix_items=syntax.get_items(level.k - 1, "f"),
        )
        levels[-1] = replace(level, table=unrelated)
        return unrelated

    def _build_label(self, context: MiningContext, value: Sql, column: Column, prefix: str = "") -> Sql:
        workspace = context.workspace
        text = cast_to_label(workspace, value, column.kind)
        return workspace.render_sql(
            "as_label($prefix || $text)", prefix=workspace.engine.quote.quote_text(prefix), text=text
        )

    def _check_coverage(
        self, context: MiningContext, transaction_items: TransactionItems, label: Sql, taxonomy_items: Sql
    ) -> None:
        select = context.workspace.render_template(
            "extensions/taxonomy/coverage",
            transaction_items=transaction_items.select,
            label=label,
            taxonomy_items=taxonomy_items,
        )
        item_count, missing_count, missing_example, taxonomy_example = context.workspace.engine.fetch_one(select)
        # Carts for `recommend` may validly contain only items that are missing from the taxonomy.
        if item_count and missing_count == item_count and context.kind.sides:
            raise InputError(
                f"The taxonomy's first column matches none of the source's {item_count:,} items."
                f" It holds {taxonomy_example!r}, and the source holds {missing_example!r}."
            )
        if missing_count:
            self.notes = [
                f"The taxonomy lacks {missing_count:,} of the {item_count:,} items, such as {missing_example!r}."
            ]
