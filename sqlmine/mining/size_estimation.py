"""Detects early that a run would exceed `max_rows`: by a lower bound where one is cheap, otherwise by sampling."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from sqlmine.mining.baskets import Baskets
from sqlmine.mining.candidates import CandidateBatches, join_siblings
from sqlmine.mining.level import Level
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Sql, Table
from sqlmine.workspace import Workspace
from sqlmine.workspace.budget import count_subsets

_REPLICATE_COUNT = 4
# The number of candidates counted at each level of the sample.
_SAMPLE_SIZE = 40_000

#: Counts candidates that extend a level, and returns the next level.
type CountCandidates = Callable[[Level, CandidateBatches], Level | None]


def check_long_itemsets(workspace: Workspace, baskets: Baskets, max_length: int | None) -> None:
    """A frequent n-itemset has 2^n - 1 frequent subsets. Grow one greedily, and check that against `max_rows`."""
    lengths = range(1, max(baskets.length_counts) + 1)
    min_length = next(
        (length for length in lengths if count_subsets(length, max_length) > workspace.budget.max_rows), None
    )
    if min_length is None:
        return
    with workspace.open_scope():
        length_filter = "SELECT items FROM $baskets AS b WHERE list_size(items) >= $min_length"
        supporting = workspace.store_table(
            "supporting_baskets",
            workspace.render_sql(length_filter, baskets=baskets.select_lists(workspace), min_length=min_length),
        )
        while supporting.rows >= baskets.min_count:
            common_count, best_item = workspace.fetch_integers(
                "mining/size_estimation/greedy_step",
                baskets=supporting,
                basket_count=supporting.rows,
                frequent_items=baskets.frequent_items.table,
                item_count=baskets.items.rows,
            )
            stage = f"Before pass 2, an itemset of {common_count:,} items is known to be frequent"
            workspace.budget.check_rows(count_subsets(common_count, max_length), stage, "itemsets")
            if not best_item:
                return
            item_filter = "SELECT items FROM $baskets AS b WHERE list_includes(items, $item)"
            filtered = workspace.store_table(
                "supporting_baskets",
                workspace.render_sql(item_filter, baskets=supporting, item=best_item % baskets.items.rows),
            )
            workspace.drop_tables(supporting)
            supporting = filtered


def estimate_level_sizes(
    workspace: Workspace, level: Level, perfect_extensions: Table, count_candidates: CountCandidates
) -> Iterator[tuple[int, list[float]]]:
    """For each later k, several independent estimates of the size of L_k.

    This is Knuth's estimator of search tree size: a sample of each level is extended, and each descendant is
    weighted by the inverse of its inclusion probability.
    """
    rows = level.select_extendable(workspace, Sql("*")).name
    weighted: Sql = workspace.render_template(
        "mining/size_estimation/initial_weights",
        level=rows,
        perfect_extensions=perfect_extensions,
        replicate_count=_REPLICATE_COUNT,
    )
    while level.join_size:
        sample = workspace.materialize_template(
            "mining/size_estimation/sample",
            weighted=weighted,
            last_item=syntax.get_item(level.k),
            join_size=_SAMPLE_SIZE,
        )
        parents = workspace.render_template("mining/size_estimation/sampled_itemsets", level=level.table, sample=sample)
        # No prune: the sample lacks the subsets that it would look up.
        candidates = CandidateBatches([join_siblings(workspace, parents, level)], 0)
        children = count_candidates(replace(level, join_size=min(level.join_size, _SAMPLE_SIZE)), candidates)
        if children is None:
            return
        level, extendable_rows = children, children.select_extendable(workspace, Sql("*"))
        weighted = workspace.render_template(
            "mining/size_estimation/inherited_weights", level=extendable_rows, sample=sample
        )
        sizes = dict(workspace.fetch_all("SELECT replicate, sum(weight) FROM $rows AS f GROUP BY 1", rows=weighted))
        yield level.k, [sizes.get(replicate, 0) for replicate in range(_REPLICATE_COUNT)]
