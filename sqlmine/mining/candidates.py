"""Candidate generation. C_k is one or more SELECTs, which are stored and counted in turn."""

from dataclasses import dataclass
from math import comb

from sqlglot import exp

from sqlmine.mining.baskets import Baskets
from sqlmine.mining.level import Level
from sqlmine.options import Options
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Select, Sql, Table, TemplateParameter
from sqlmine.workspace import Workspace

# Up to this row count, planning the join of `prune_early.sql` costs more than it saves.
MAX_SMALL_JOIN = 5000


@dataclass(frozen=True)
class CandidateBatches:
    selects: list[Select]
    #: An upper bound on their total row count.
    max_rows: int


def uses_apriori_gen(options: Options) -> bool:
    return options.candidates == "join" and options.algorithm in ("hybrid", "apriori", "apriori_tid")


def generate_candidates(workspace: Workspace, baskets: Baskets, previous: Level, options: Options) -> CandidateBatches:
    k = previous.k + 1
    if options.algorithm == "brute_force":
        workspace.budget.check_rows(comb(baskets.max_group_items, k), f"Pass {k}", "candidates")
        return CandidateBatches([_select_all_subsets(workspace, baskets, k)], comb(baskets.items.rows, k))
    if not uses_apriori_gen(options):
        select = _extend_by_item(workspace, k, previous.table, baskets.frequent_items.table)
        return CandidateBatches([select], previous.table.rows * baskets.max_group_items)
    workspace.budget.check_work(previous.join_size, f"Pass {k}", "candidates to prune")
    if options.algorithm != "hybrid":
        return CandidateBatches([_generate_apriori_candidates(workspace, previous)], previous.join_size)
    columns = Sql("id, grp, count, min_count, key")
    parents = previous.select_extendable(workspace, columns, syntax.get_items(k - 1), in_parallel=True).name
    batches = workspace.budget.split_into_batches(parents, Sql("key"), previous.join_size)
    joined = (join_siblings(workspace, batch, previous) for batch in batches)
    is_large = previous.join_size > MAX_SMALL_JOIN + 2 * previous.table.rows
    return CandidateBatches(
        [prune_candidates(workspace, k, select, previous.table, is_large) for select in joined], previous.join_size
    )


def join_siblings(workspace: Workspace, parents: Sql, previous: Level) -> Select:
    """The unpruned candidates whose prefix is in `parents`, a subset of the rows of `previous`."""
    k = previous.k + 1
    siblings = previous.select_extendable(workspace, Sql("id, grp" if k == 2 else "id"), syntax.get_items(k - 1))
    return join_parents(workspace, k, parents, siblings, Sql("p.grp, p.count, p.min_count"))


def join_parents(
    workspace: Workspace, k: int, parents: Sql, siblings: Table, parent_columns: TemplateParameter
) -> Select:
    return workspace.render_template(
        "mining/candidate_join",
        parents=parents,
        siblings=siblings,
        parent_columns=parent_columns,
        items=syntax.get_items(k - 1, "p"),
        **_build_join_parameters(k),
    )


def prune_candidates(
    workspace: Workspace, k: int, joined: Select, frequent: Table, is_large: bool, key_column_count: int = 0
) -> Select:
    """The first `key_column_count` item columns are join keys rather than items, so no subset omits them."""
    keys = syntax.build_subset_keys(k, key_column_count + 1)
    if keys and is_large:
        joined = workspace.render_template("mining/prune_early", joined=joined, frequent=frequent, subset_key=keys[0])
        keys = keys[1:]
    return (
        workspace.render_template("mining/prune", joined=joined, frequent=frequent, subset_keys=keys)
        if keys
        else joined
    )


def _build_join_parameters(k: int) -> dict[str, TemplateParameter]:
    # Single items have no prefix, and pair up within their group.
    same = syntax.match_prefix(k - 2, "p", "q") if k > 2 else exp.column("grp", "p").eq(exp.column("grp", "q"))
    last = {"p_last": syntax.get_item(k - 1, "p"), "q_last": syntax.get_item(k - 1, "q")}
    return {"same_prefix": same, "new_item": syntax.get_item(k), **last}


def _generate_apriori_candidates(workspace: Workspace, previous: Level) -> Select:
    """The paper's apriori-gen: join, then prune."""
    k = previous.k + 1
    joined = workspace.render_template(
        "apriori/join", frequent=previous.table, p_items=syntax.get_items(k - 1, "p"), **_build_join_parameters(k)
    )
    if k == 2:
        return joined
    items = syntax.get_items(k, "c")

    def select_subsets_without(index: int) -> Select:
        subset_items = [
            workspace.add_alias(item, f"s{n}") for n, item in enumerate(items[:index] + items[index + 1 :], start=1)
        ]
        return workspace.render_template("apriori/subsets", candidates=joined, c_items=items, all_but_one=subset_items)

    in_frequent = zip(syntax.get_columns("s", k - 1, "s"), syntax.get_items(k - 1, "f"), strict=True)
    return workspace.render_template(
        "apriori/prune",
        candidates=joined,
        # The two subsets that lack one of the last two items are the itemsets that were joined.
        subsets=syntax.build_union(map(select_subsets_without, range(k - 2))),
        frequent=previous.table,
        is_subset=syntax.build_and(subset.eq(item) for subset, item in in_frequent),
        same_candidate=syntax.match_prefix(k, "missing", "c"),
    )


def _extend_by_item(workspace: Workspace, k: int, previous: Table, frequent_items: Table) -> Select:
    return workspace.render_template(
        "mining/extend_by_item",
        previous=previous,
        frequent_items=frequent_items,
        items=syntax.get_items(k - 1, "p"),
        c_new_item=syntax.get_item(k, "c"),
        **_build_join_parameters(k),
    )


def _select_all_subsets(workspace: Workspace, baskets: Baskets, k: int) -> Select:
    """Every k-subset of the items, frequent or not."""
    counts = workspace.render_sql("SELECT code, occurrences AS count FROM $items AS i", items=baskets.items)
    all_items = workspace.materialize_template("mining/frequent_items", items=baskets.items, counts=counts, min_count=1)
    select = _extend_by_item(workspace, 2, all_items, all_items)
    for length in range(3, k + 1):
        shorter = workspace.store_table("subsets", select, numbered=True)
        with_ids = shorter.derive_table(
            workspace.render_sql("SELECT rowid AS id, c.* FROM $shorter AS c", shorter=shorter)
        )
        select = _extend_by_item(workspace, length, with_ids, all_items)
    return select
