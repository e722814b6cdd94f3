"""Rules that predict an attribute: identifies its items, and removes them from the carts."""

from collections import ChainMap
from dataclasses import dataclass, replace

from sqlmine.errors import InputError
from sqlmine.execution.result_table import ResultTable
from sqlmine.extensions.result_kind import RULES
from sqlmine.features.basket_views import get_basket_parameters
from sqlmine.features.recommender.scoring import JoinConditions
from sqlmine.features.recommender.validation_cases import ValidationCases, build_prefix_exclusion
from sqlmine.pattern_counting.type_alignment import cast_to_label
from sqlmine.sources.transaction_items import TransactionItems, get_group_columns
from sqlmine.templates.fragments import Sql
from sqlmine.workspace import Workspace


@dataclass(frozen=True)
class PredictionTarget:
    """The items `name=value` of each of `attributes`, or else `class_items`, which have no common name."""

    attributes: tuple[str, ...] = ()
    class_items: tuple[str, ...] = ()

    def format_name(self) -> str:
        return ", ".join(map(repr, self.attributes)) or f"the class ({' or '.join(map(repr, self.class_items))})"

    def build_predicate(self, workspace: Workspace, transaction_items: TransactionItems) -> Sql:
        """Whether the column `item` is a value of the target."""
        label = cast_to_label(workspace, Sql("item"), transaction_items.item.kind)
        if self.attributes:
            return workspace.render_sql("NOT ($other)", other=build_prefix_exclusion(workspace, label, self.attributes))
        items = [*map(workspace.engine.quote.quote_text, self.class_items)]
        return workspace.render_sql("$label IN ($items)", label=label, items=items)

    def mask_items(self, workspace: Workspace, carts: TransactionItems) -> TransactionItems:
        """Replace the target's items with NULL, so that a cart with no other item still counts."""
        select = workspace.render_sql(
            "SELECT $keys, CASE WHEN NOT ($is_target) THEN item END AS item FROM $carts AS l",
            keys=carts.get_non_item_columns(),
            is_target=self.build_predicate(workspace, carts),
            carts=carts.select,
        )
        return replace(carts, select=select)

    def create_validation_cases(self, workspace: Workspace, baskets: TransactionItems) -> ValidationCases:
        """Hold out the target's value in each basket that has one."""
        if len(self.attributes) > 1:
            raise InputError(
                f"evaluate measures one predicted attribute, and these rules predict {self.format_name()}."
                " Mine with the values of one attribute as consequent_only."
            )
        parameters, is_target = get_basket_parameters(baskets), self.build_predicate(workspace, baskets)
        select = "SELECT DISTINCT $basket, item FROM $transaction_items AS l WHERE $has_tid AND $is_target"
        hidden = workspace.store_table("class_labels", workspace.render_sql(select, **parameters, is_target=is_target))
        (count,) = workspace.fetch_integers(
            "features/recommender/cart_count", **parameters | {"transaction_items": hidden}
        )
        if not count:
            raise InputError(f"These rules predict {self.format_name()}, and no basket of the source has its value.")
        labelled = workspace.render_sql(
            "SELECT l.* FROM $rows AS l SEMI JOIN $hidden AS h ON $same_basket",
            rows=baskets.select,
            hidden=hidden,
            same_basket=JoinConditions(workspace, baskets).match_basket("l", "h"),
        )
        carts = self.mask_items(workspace, replace(baskets, select=labelled))
        stored = workspace.store_table("carts", carts.select)
        return ValidationCases(replace(carts, select=stored.name), hidden.name, count)


def find_prediction_target(rules: ResultTable) -> PredictionTarget | None:
    """The target of rules whose consequents are all values of an attribute, or all classes of the baskets."""
    workspace, parameters = rules.workspace, rules.description.parameters
    arguments = ChainMap(*(step["arguments"] for step in rules.description.filters), parameters)
    requested, is_categorical = arguments.get("consequent_only") or (), parameters.get("layout") == "categorical"
    # `bins` has a key for each attribute.
    attributes = sorted(parameters.get("bins") or (), key=len, reverse=True)
    if rules.kind is not RULES or not (attributes or is_categorical or len(requested) > 1):
        return None

    def get_attribute(item: str) -> str | None:
        default = item.partition("=")[0] if is_categorical else None
        return next((name for name in attributes if item.startswith(f"{name}=")), default)

    with workspace.engine.open_session():
        rows, per = rules.select_rows(workspace), get_group_columns(rules.per_names)
        consequents = workspace.render_template(
            "features/recommender/recommendable_items",
            model=rows,
            per=per,
            item=workspace.render_sql("unnest(consequent)"),
        )
        label = cast_to_label(workspace, Sql("item"), workspace.engine.get_columns(consequents)[-1].kind)
        select = workspace.render_sql("SELECT DISTINCT $label AS item FROM $rows AS c", label=label, rows=consequents)
        items = sorted(item for (item,) in workspace.engine.fetch_all(select))
        names = {*map(get_attribute, items)}
        if names and None not in names and (requested or len(names) == 1):
            return PredictionTarget(attributes=tuple(sorted(filter(None, names))))
        if not requested or len(items) < 2:
            return None
        (is_partition,) = workspace.fetch_integers("features/recommender/class_partition", rules=rows, per=per)
    return PredictionTarget(class_items=tuple(items)) if is_partition else None
