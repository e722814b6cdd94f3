"""`recommend`: the top items for each cart of a table."""

from sqlmine.extensions.result_kind import RULES
from sqlmine.features.recommender.item_filter import ItemFilter
from sqlmine.pattern_counting import align_types, find_matching_baskets
from sqlmine.sources.transaction_items import TransactionItems, get_group_columns, match_groups
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Sql
from sqlmine.workspace import Workspace


def build_recommendations(
    workspace: Workspace, rules: Sql, carts: TransactionItems, top: int, item_filter: ItemFilter | None = None
) -> Sql:
    """`rules` is a SELECT of `per1`.. and the public rule columns."""
    per_names, per = carts.per_names, get_group_columns(carts.per_names)
    # A recounted result can contain rules with a count of 0.
    rules = workspace.render_sql("SELECT * FROM $rules AS r WHERE confidence > 0", rules=rules)
    carts = align_types(workspace, carts, rules, RULES.sides)
    antecedents = workspace.render_sql(
        "SELECT DISTINCT $per, antecedent AS items FROM $rules AS r", per=per, rules=rules
    )
    patterns = workspace.store_table("patterns", antecedents, numbered=True)
    candidate_scores = workspace.materialize_template(
        "features/recommender/rule_matching/candidate_scores",
        rules=rules,
        patterns=patterns,
        per=per,
        rule_per=get_group_columns(per_names, "r"),
        same_group=match_groups(per_names, "p", "r"),
    ).name
    if item_filter:
        candidate_scores = item_filter.filter_rows(workspace, candidate_scores, "item")
    return workspace.render_template(
        "features/recommender/rule_matching/top_items",
        matches=find_matching_baskets(workspace, carts, patterns),
        candidate_scores=candidate_scores,
        transaction_items=carts.select,
        candidate_per=get_group_columns(per_names, "o"),
        cart=(*carts.get_per_columns("o"), *carts.get_tid_columns("m")),
        best_tids=carts.get_tid_columns("best"),
        same_candidate_group=syntax.match_keys("per", len(per_names), "o", "best", null_safe=True),
        same_cart_group=syntax.match_keys("per", len(per_names), "l", "best", null_safe=True),
        same_basket=syntax.match_keys("tid", len(carts.tid_names), "l", "best"),
        top=top,
    )
