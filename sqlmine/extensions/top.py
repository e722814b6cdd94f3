"""`top`: top-k mining without a support threshold.

A round mines the most frequent itemsets and raises its threshold after each pass. Its output is complete down to a
count, the cutoff, so k result rows in it are the top k. If filters leave fewer, the next round lowers the cutoff
by a factor that is estimated from the number of result rows.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from math import isqrt
from typing import Self

from sqlmine.errors import LimitError
from sqlmine.extensions.anchors import needs_recount
from sqlmine.extensions.context import MiningContext
from sqlmine.mining import ItemCounts, Level
from sqlmine.sources.transaction_items import match_groups
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Sql, Table
from sqlmine.workspace import Workspace

_INITIAL_ITEM_COUNT = 700
# Itemsets that the first round mines per result row; fewer if each must be recounted.
_ITEMSETS_PER_RESULT, _RECOUNTS_PER_RESULT = 40, 3
_GROWTH_FACTOR = 6
# Later rounds are limited to max_rows / _BUDGET_DIVISOR, or _ROWS_PER_RESULT rows per result row.
_BUDGET_DIVISOR, _ROWS_PER_RESULT = 10, 400


def can_raise_threshold(context: MiningContext) -> bool:
    """False if an extension needs all frequent itemsets; the rows are then ranked after mining."""
    options = context.options
    return (
        bool(options.top) and options.ranks_by_count and not any(traits.needs_all_frequent for traits in context.traits)
    )


@dataclass
class TopKRound:
    context: MiningContext
    number: int = 0
    #: Rows of `sql/extensions/top/next_cutoffs.sql`, from the previous round.
    next_cutoffs: Table | None = None
    #: Each group's current threshold, which each pass raises.
    _groups: Table = field(init=False, repr=False)

    @property
    def workspace(self) -> Workspace:
        return self.context.workspace

    @property
    def top(self) -> int:
        return self.context.options.top or 1

    @contextmanager
    def limit_budget(self) -> Iterator[None]:
        budget, options, top = self.workspace.budget, self.context.options, self.top
        results = top * (self.next_cutoffs.rows if self.next_cutoffs else 1)
        row_limit = min(budget.max_rows, max(budget.max_rows // _BUDGET_DIVISOR, results * _ROWS_PER_RESULT))
        try:
            with budget.limit_rows(row_limit):
                yield
        except LimitError as error:
            template = "SELECT sum(result_count), max(cutoff) FROM $next_cutoffs AS d"
            result_count, cutoff = (
                self.workspace.fetch_one(template, next_cutoffs=self.next_cutoffs) if self.next_cutoffs else (0, 0)
            )
            partial_hint = f" min_count={cutoff} gives those that it found." if result_count else ""
            lowerable = {"top": top > 1, "min_confidence": options.min_confidence, "min_lift": options.min_lift}
            remedies = [f"lower {name}" for name, is_set in lowerable.items() if is_set]
            error_hint = budget.format_error_hint(*remedies, "set min_support", "set min_count", "set max_length")
            raise LimitError(
                f"top found too few answers among the commonest itemsets, and looking further takes more than"
                f" {row_limit:,} rows, its share of max_rows.{partial_hint} {error_hint}"
            ) from error

    def initialize_thresholds(self, item_counts: ItemCounts, predicate: Sql) -> ItemCounts:
        top = self.top
        groups = self.workspace.render_sql("SELECT *, 1 AS min_cutoff FROM $groups AS g", groups=item_counts.groups)
        if self.next_cutoffs:
            groups = self.workspace.render_template(
                "extensions/top/join_cutoffs",
                groups=item_counts.groups,
                next_cutoffs=self.next_cutoffs,
                same_group=match_groups(self.context.per_names, "g", "d"),
            )
        self._groups = self.workspace.materialize_template(
            "extensions/top/initial_thresholds",
            groups=groups,
            item_counts=item_counts.item_counts,
            per=self.context.get_group_columns("g"),
            predicate=predicate,
            items=max(min(_INITIAL_ITEM_COUNT, 30 + 10 * top), top) * _GROWTH_FACTOR**self.number,
            # This number of items forms more than `top` pairs.
            paired_items=isqrt(2 * top * _GROWTH_FACTOR**self.number) + 2,
        )
        return replace(item_counts, groups=self._groups)

    def raise_threshold(self, levels: list[Level]) -> Table:
        workspace, level, top = self.workspace, levels[-1], self.top
        self._groups = workspace.materialize_template(
            "extensions/top/raise_thresholds",
            groups=self._groups,
            per=self.context.get_group_columns("g"),
            itemsets=syntax.build_union(map(self._select_result_flags, levels[1:], levels, strict=False)),
            top=top,
            budget=max(top, 50)
            * _GROWTH_FACTOR**self.number
            * (_RECOUNTS_PER_RESULT if needs_recount(self.context) else _ITEMSETS_PER_RESULT),
            # A superset of the same count determines whether an itemset is closed.
            tie_increment=int(not any(traits.needs_supersets for traits in self.context.traits)),
        )
        return workspace.materialize_template(
            "extensions/top/filter_level", items=syntax.get_items(level.k, "f"), level=level.table, groups=self._groups
        )

    def filter_complete_levels(self, levels: list[Level]) -> list[Level]:
        render = partial(self.workspace.render_template, "extensions/top/above_cutoff", groups=self._groups)
        return [replace(level, table=level.table.derive_table(render(level=level.table))) for level in levels]

    def create_next_round(self, results: Table) -> Self | None:
        """Return the next round, or None if every group has `top` rows or has reached its minimum count."""
        cutoffs = self.workspace.materialize_template(
            "extensions/top/next_cutoffs",
            groups=self._groups,
            per=self.context.get_group_columns(),
            results=results,
            same_group=match_groups(self.context.per_names, "g", "a"),
            top=self.top,
            max_step=_GROWTH_FACTOR,
        )
        (unfinished_count,) = self.workspace.fetch_one(
            "SELECT count(*) FROM $next_cutoffs AS d WHERE NOT is_done", next_cutoffs=cutoffs
        )
        return replace(self, number=self.number + 1, next_cutoffs=cutoffs) if unfinished_count else None

    def extrapolate_cutoffs(self, results: Table, sample_divisor: int) -> Table:
        """Estimate the cutoffs for all transactions from this round's sample of 1 / `sample_divisor`."""
        return self.workspace.materialize_template(
            "extensions/top/sample_cutoffs",
            results=results,
            per=self.context.get_group_columns(),
            sample_divisor=sample_divisor,
            top=self.top,
        )

    def _select_result_flags(self, level: Level, previous: Level) -> Sql:
        """Select (grp, count, yields_result): whether each itemset is guaranteed to yield a result row."""
        options = self.context.options
        is_filtered = options.min_lift or any(traits.filters_rows for traits in self.context.traits)
        may_yield_result = level.k >= options.effective_min_length and not is_filtered
        if not may_yield_result or not self.context.kind.has_measures:
            return self.workspace.render_sql(
                "SELECT grp, count, $yields_result AS yields_result FROM $level AS f",
                yields_result=may_yield_result,
                level=level.table,
            )
        return self.workspace.render_template(
            "extensions/top/guaranteed_rules",
            min_confidence=options.min_confidence,
            level=level.table,
            previous=previous.table,
        )
