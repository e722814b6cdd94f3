"""`labels`: adds a `_label` column with the item names for each item column."""

from dataclasses import dataclass
from functools import reduce

from sqlmine.backends import Column
from sqlmine.extensions.base import Extension, Traits
from sqlmine.extensions.context import MiningContext
from sqlmine.extensions.item_mapping import get_mapping_columns, read_item_mapping, store_most_frequent_names
from sqlmine.extensions.result_kind import ResultKind
from sqlmine.sources.source_table import Origin
from sqlmine.sources.transaction_items import TransactionItems
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Sql, Table
from sqlmine.workspace import Workspace

ITEM_NAMES_TABLE = "item_names"


@dataclass(frozen=True)
class InheritedLabels:
    """The `labels` of a follow-up run. A loaded result has names only in its `_label` columns."""

    result: Table
    kind: ResultKind
    names: Table | None


@dataclass(frozen=True)
class StoredLabels:
    """The `labels` that a `Transactions` has read."""

    names: Table
    #: The column of the source that has the names, if one does.
    column: str | None


class Labels(Extension):
    arguments = ("labels",)
    needs_source = True
    names: Table | None = None

    def select_names(self, workspace: Workspace) -> Sql:
        """Select (code, name), both as text."""
        return self.names.name if self.names else workspace.render_sql("SELECT '' AS code, '' AS name WHERE FALSE")

    def fetch_names(self, workspace: Workspace, codes: list[str]) -> list[str]:
        """Return the name of each of `codes`, or the code if it has no name."""
        if not (self.names and codes):
            return codes
        select = workspace.render_sql(
            "SELECT code, name FROM $names AS n WHERE code IN ($codes)",
            names=self.names,
            codes=[workspace.engine.quote.quote_text(code) for code in codes],
        )
        names = dict(workspace.engine.fetch_all(select))
        return [names.get(code, code) for code in codes]

    def get_traits(self, context: MiningContext) -> Traits:
        return Traits(get_mapping_columns(context, "labels"))

    def extend_input(
        self, context: MiningContext, transaction_items: TransactionItems
    ) -> tuple[TransactionItems, Origin]:
        """Read the names before a taxonomy adds ancestor rows. The transaction items are unchanged."""
        origin = Origin()
        if isinstance(context.options.labels, StoredLabels):  # The result outlives the Transactions.
            self.names = context.workspace.store_table(ITEM_NAMES_TABLE, context.options.labels.names.name)
        elif context.options.labels is not True and not isinstance(context.options.labels, InheritedLabels):
            self.names, origin = read_item_mapping(context, transaction_items, "labels", "name", "names")
        return transaction_items, origin

    def add_label_columns(self, context: MiningContext, table: Table) -> Table:
        """`table` has the result's public columns."""
        workspace, kind, quote = context.workspace, context.kind, context.workspace.engine.quote.quote_name
        if isinstance(context.options.labels, InheritedLabels):
            self.names = self._inherit_labels(context, context.options.labels)
        columns = self._get_item_columns(context, table, kind)
        if not columns:
            return table
        rows = table.name
        for column in columns:
            values = workspace.render_sql(
                "SELECT DISTINCT $column AS value FROM $result AS r", column=quote(column.name), result=table
            )
            label_table = workspace.materialize_template(
                "extensions/labels/list_labels" if column.is_list else "extensions/labels/item_labels",
                values=values,
                names=self.select_names(workspace),
            )
            rows = workspace.render_template(
                "extensions/labels/join_labels",
                label_column=workspace.add_alias(Sql("t.label"), f"{column.name}_label"),
                rows=rows,
                labels=label_table,
                column=quote("r", column.name),
            )
        if kind.sides:
            sides = [
                workspace.render_sql("array_to_string($side, ' + ')", side=Sql(f"{side}_label")) for side in kind.sides
            ]
            text = reduce(
                lambda left, right: workspace.render_sql("$left || ' → ' || $right", left=left, right=right), sides
            )
            rows = workspace.render_sql("SELECT *, $text AS label FROM $rows AS r", text=text, rows=rows)
        if self.names:
            items = syntax.build_union(
                self._select_item_names(context, table, column, column.name) for column in columns
            )
            (count,) = workspace.fetch_integers("extensions/labels/unlabeled_count", items=items, names=self.names)
            self.notes = [f"Items with no name, shown by their code: {count:,}."] if count else []
        return workspace.store_table(kind.name, rows)

    def _inherit_labels(self, context: MiningContext, parent: InheritedLabels) -> Table:
        if parent.names:
            return context.workspace.store_table(ITEM_NAMES_TABLE, parent.names.name)
        columns = self._get_item_columns(context, parent.result, parent.kind)
        pairs = syntax.build_union(
            self._select_item_names(context, parent.result, column, f"{column.name}_label") for column in columns
        )
        return store_most_frequent_names(context.workspace, pairs, Sql("item"), Sql("name"))

    def _select_item_names(self, context: MiningContext, table: Table, column: Column, label_column: str) -> Sql:
        """Select (item, name): each item of `column`, with the element at the same index of `label_column`."""
        quote = context.workspace.engine.quote.quote_name
        template = "extensions/labels/list_item_names" if column.is_list else "extensions/labels/item_names"
        return context.workspace.render_template(
            template, result=table, items=quote(column.name), names=quote(label_column)
        )

    def _get_item_columns(self, context: MiningContext, table: Table, kind: ResultKind) -> list[Column]:
        return [
            column for column in context.workspace.engine.get_columns(table.name) if column.name in kind.item_columns
        ]
