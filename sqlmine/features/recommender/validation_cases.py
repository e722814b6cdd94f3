"""Leave-one-out validation cases, used to evaluate a model and to tune a recommender's weights."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from sqlglot import exp

from sqlmine.features.basket_views import get_basket_parameters
from sqlmine.mining.sampling import build_random_key
from sqlmine.sources.transaction_items import TransactionItems
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Sql
from sqlmine.workspace import Workspace


@dataclass(frozen=True)
class ValidationCases:
    #: The visible items of each basket.
    carts: TransactionItems
    #: One row per basket: its key and the hidden `item`.
    hidden: Sql
    count: int


def create_validation_cases(workspace: Workspace, transaction_items: TransactionItems, seed: int) -> ValidationCases:
    parameters = get_basket_parameters(transaction_items)
    marked = workspace.materialize_template(
        "features/recommender/leave_one_out",
        **parameters,
        is_product=build_product_predicate(workspace, transaction_items),
        random_key=build_random_key(workspace, seed, *transaction_items.get_tid_columns(), exp.column("item")),
    )
    select = "SELECT $basket, item FROM $marked AS d WHERE is_hidden = $is_hidden"
    visible, hidden = (
        workspace.render_sql(select, **parameters, marked=marked, is_hidden=is_hidden) for is_hidden in (False, True)
    )
    (count,) = workspace.fetch_one("SELECT count(*) FROM $hidden AS h", hidden=hidden)
    return ValidationCases(replace(transaction_items, select=visible, extras={}), hidden, count)


def build_product_predicate(workspace: Workspace, transaction_items: TransactionItems) -> Sql:
    """A predicate on `item` that excludes attributes, which can be antecedents but are never recommended or hidden."""
    return build_prefix_exclusion(workspace, Sql("item"), transaction_items.bins)


def build_prefix_exclusion(workspace: Workspace, item: Sql, attributes: Iterable[str]) -> Sql:
    """The predicate that the text `item` starts with `name=` for none of `attributes`."""
    prefixes = [f"{name}=" for name in attributes]
    lacks_prefix = "left($item, $length) <> $prefix"
    return syntax.join_conditions(
        workspace.render_sql(lacks_prefix, item=item, length=len(p), prefix=workspace.engine.quote.quote_text(p))
        for p in prefixes
    )
