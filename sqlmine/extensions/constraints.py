"""`contains`, `excludes` and `only`, on itemsets and on each side of a rule."""

from sqlmine.extensions import anchors
from sqlmine.extensions.base import Extension, Traits
from sqlmine.extensions.context import MiningContext
from sqlmine.mining import ItemCounts
from sqlmine.templates import syntax


class Constraints(Extension):
    """Prunes the passes. `Predicates` filters the result rows."""

    arguments = (
        "contains",
        "excludes",
        "only",
        "antecedent_contains",
        "antecedent_only",
        "consequent_contains",
        "consequent_only",
    )

    def get_traits(self, context: MiningContext) -> Traits:
        return Traits(
            filters_rows=True,
            drops_subsets=context.options.contains is not None,
            rereads_source=anchors.needs_recount(context),
        )

    def filter_item_counts(self, context: MiningContext, item_counts: ItemCounts) -> ItemCounts:
        """Also note the constraint items that are missing from the source, usually typos."""
        workspace = context.workspace
        if named_items := context.options.constraint_items:
            rows = syntax.build_union(
                workspace.render_sql("SELECT $index AS item_index, $item AS item", index=index, item=item)
                for index, item in enumerate(context.predicates.quote_items(named_items))
            )
            select = workspace.render_template(
                "extensions/constraints/missing_items", items=rows, counts=item_counts.item_counts
            )
            if missing_items := [
                repr(str(named_items[index])) for (index,) in sorted(workspace.engine.fetch_all(select))
            ]:
                self.notes = [f"Not in the source: {', '.join(missing_items)}."]
        return anchors.restrict_item_counts(context, item_counts)
