"""`adjust="basket_size"`: each rule's expected count under the basket-size null model."""

from typing import ClassVar

from sqlmine.extensions.base import Extension, Traits
from sqlmine.extensions.context import MiningContext
from sqlmine.extensions.result_kind import Direction
from sqlmine.extensions.size_model import SizeModel, select_basket_sizes
from sqlmine.options import EXCESS_VALUE
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Sql


class Adjust(Extension):
    arguments = ("adjust",)
    columns: ClassVar[dict[str, Direction]] = {"expected_count": "DESC", "adjusted_lift": "DESC"}
    needs_source = True

    def get_traits(self, context: MiningContext) -> Traits:
        return Traits(
            rereads_source=True, precedes_top=bool(context.options.max_p) or context.options.by == EXCESS_VALUE
        )

    def transform_rows(self, context: MiningContext, rows: Sql) -> Sql:
        workspace, rules = context.workspace, context.workspace.store_table("rules", rows)
        workspace.progress.set_status("counting by basket size")
        sides = syntax.build_union(
            workspace.render_sql(
                "SELECT DISTINCT $per, $side AS items FROM $rules AS r",
                per=context.get_group_columns(),
                side=Sql(side),
                rules=rules,
            )
            for side in context.kind.sides
        )
        with workspace.open_scope() as retained_tables:
            # Basket sizes exclude a taxonomy's ancestors.
            model = SizeModel(
                workspace, context.transaction_items, select_basket_sizes(workspace, context.source_items), sides
            )
            retained_tables.append(workspace.store_table("expected", model.add_expected_count(rules)))
        return workspace.render_template("extensions/adjust/adjusted_lift", rules=retained_tables[0])
