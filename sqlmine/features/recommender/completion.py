"""Cart completion: sums the weights of the rules that match a cart, and pads the list with popular items."""

from dataclasses import dataclass
from functools import partial
from math import ceil

from sqlmine.features.recommender.history import CustomerModel, attach_histories
from sqlmine.features.recommender.scoring import Catalog
from sqlmine.sources.transaction_items import TransactionItems, get_group_columns, match_groups
from sqlmine.templates.fragments import Sql
from sqlmine.workspace import Workspace

_ERROR_HINT = "Lower top, pass fewer carts, or raise max_rows."
_BYTES_PER_GROUP = 64
# Above this size a hash table's cost per row rises, regardless of the memory limit.
_MAX_HASH_TABLE_BYTES = 256 << 20
# Each partition costs one scan.
_MAX_PARTITIONS = 64


@dataclass(frozen=True)
class CartCompletions:
    #: The carts' keys, `item`, `rank`, `score` and `because`.
    rows: Sql
    cart_count: int
    served_count: int
    scored_count: int
    #: The number of carts whose customer has a history in the model.
    known_customer_count: int


def complete_carts(
    workspace: Workspace,
    model: Sql,
    transaction_items: TransactionItems,
    top: int,
    customer_model: CustomerModel | None = None,
    customers: TransactionItems | None = None,
) -> CartCompletions:
    """`model` has `per1`.., `antecedent`, `consequent`, `weight` and `count`, as in a recommender's table.

    With `customer_model`, a cart's customer is the column `customer` of `customers`, which defaults to the carts.
    """
    per_names = transaction_items.per_names
    items = workspace.render_template("features/recommender/model_items", model=model, per=get_group_columns(per_names))
    catalog = Catalog(workspace, items, per_names)
    rules = catalog.materialize_template(
        "features/recommender/model_rules",
        model=model,
        antecedent_in_group=match_groups(per_names, "a", "m"),
        consequent_in_group=match_groups(per_names, "c", "m"),
    )
    carts = catalog.encode_carts(transaction_items)
    item_count, max_rule_count = workspace.fetch_integers(
        "features/recommender/candidate_bound", carts=carts, rules=rules
    )
    numbered: Sql = workspace.engine.select_in_parallel(carts, Sql("rowid AS cart, *"))
    candidate_count, known_count = item_count * (max_rule_count + 2), 0
    if customer_model:
        customer_carts, histories = attach_histories(
            catalog, model, customer_model.history, numbered, customers or transaction_items
        )
        known_count, history_count = workspace.fetch_one(
            "SELECT count(customer_code), sum(history_count) FROM $carts AS c", carts=customer_carts
        )
        numbered, candidate_count = customer_carts.name, candidate_count + int(history_count or 0)

    result_count = carts.rows * min(top, catalog.table.rows)
    workspace.budget.check_rows(result_count, "Scoring carts", "recommendations", _ERROR_HINT)
    workspace.budget.check_work(candidate_count, "Scoring carts", "candidate scores", _ERROR_HINT)
    workspace.progress.set_status(f"scoring {carts.rows:,} carts")
    parts = []
    for partition in _partition_carts(workspace, numbered, candidate_count + result_count):
        scores: Sql = workspace.render_template("features/recommender/candidate_scores", carts=partition, rules=rules)
        if customer_model:
            scores = histories.blend_scores(partition, scores, top, customer_model.blend)
        parts.append(catalog.select_top_k(partition, scores, top))
    top_k = workspace.select_union(parts)
    render = partial(catalog.render_template, top_k=top_k, carts=numbered)
    explanations = render("features/recommender/explanations", rules=rules)
    select = render(
        "features/recommender/recommendations",
        cart=transaction_items.get_basket_columns("c"),
        explanations=workspace.store_table("explanations", explanations, plan="as_written"),
    )
    counting = "SELECT count(*), count(CASE WHEN score > 0 THEN 1 END) FROM $top_k AS w WHERE rank = 1"
    served_count, scored_count = workspace.fetch_one(counting, top_k=top_k)
    return CartCompletions(select, carts.rows, served_count, scored_count, known_count)


def _partition_carts(workspace: Workspace, carts: Sql, group_count: int) -> list[Sql]:
    """Partition `carts` so that a GROUP BY with `group_count` groups fits in memory."""
    count = ceil(group_count * _BYTES_PER_GROUP / min(workspace.budget.memory_bytes / 2, _MAX_HASH_TABLE_BYTES))
    return workspace.budget.partition_rows(carts, Sql("cart"), min(count, _MAX_PARTITIONS))
