"""The level-wise loop that every algorithm shares."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import inf

from sqlmine.mining import size_estimation
from sqlmine.mining.baskets import Baskets
from sqlmine.mining.candidates import CandidateBatches, generate_candidates, uses_apriori_gen
from sqlmine.mining.counting.context import PassContext
from sqlmine.mining.counting.selector import PlanSelector
from sqlmine.mining.level import Level, Pass
from sqlmine.mining.perfect_extensions import ExtensionSubsets, PerfectExtensions, count_stored_lengths
from sqlmine.options import Options
from sqlmine.templates.fragments import Table
from sqlmine.workspace import Workspace

# A pass is preceded by a sample if its join size, or its expected output, exceeds this fraction of `max_rows`.
_SAMPLING_JOIN_FRACTION, _SAMPLING_OUTPUT_FRACTION = 1 / 5, 1 / 50

#: Maps L_1 to L_k to the rows of L_k that the next pass needs. It may replace L_k in the list.
type LevelFilterFunction = Callable[[list[Level]], Table]


@dataclass(frozen=True)
class OutputModel:
    """Describes the final result, so that itemset counts can be converted to rows and checked against `max_rows`."""

    unit: str = "itemsets"
    count_rows_per_itemset: Callable[[int], int] = lambda length: 1
    listed: ExtensionSubsets = "each"
    #: Whether a sample can estimate the size. False if a level filter raises the threshold between passes.
    is_predictable: bool = True

    def count_rows(self, lengths: Counter[int]) -> int:
        return sum(count * self.count_rows_per_itemset(length) for length, count in lengths.items())


@dataclass
class Miner:
    workspace: Workspace
    baskets: Baskets
    options: Options
    level_filters: Sequence[LevelFilterFunction] = ()
    output: OutputModel = field(default_factory=OutputModel)

    def __post_init__(self) -> None:
        self.levels, self.passes = [self.baskets.frequent_items], list[Pass]()
        self.perfect_extensions = PerfectExtensions(self.workspace, self.output.listed)
        self._selector = PlanSelector(self.workspace, self.baskets, self.options)
        #: The join size above which the next sample is drawn.
        self._next_sample_join_size = 0

    def run_passes(self) -> None:
        """Find L_2, L_3 and so on, until a pass has no candidates."""
        workspace, previous = self.workspace, self.baskets.frequent_items
        workspace.budget.check_rows(previous.table.rows, "Pass 1", "itemsets")
        while self._can_extend(previous):
            record = Pass(previous.k + 1, self.options.algorithm)
            workspace.progress.set_status(f"pass {record.k}, from {previous.table.rows:,} frequent itemsets")
            start = time.perf_counter()
            self._check_result_size(previous)
            frequent = self._selector.count_pass(self._create_context(previous, record))
            if frequent is None:
                break
            self.levels.append(self._create_level(frequent, previous))
            record.joined = previous.join_size if uses_apriori_gen(self.options) else record.candidates
            previous = self._filter_level(self.levels)
            record.frequent, record.seconds = self.levels[-1].table.rows, time.perf_counter() - start
            self.passes.append(record)
            workspace.budget.check_rows(sum(level.table.rows for level in self.levels), f"Pass {record.k}", "itemsets")

    def check_length_counts(self, stage: str, is_final: bool = False) -> Counter[int]:
        """The known itemsets by length. Raises LimitError if they exceed `max_rows`."""
        self.perfect_extensions.collect_extensions(self.levels, is_final)
        lengths = self.perfect_extensions.count_lengths(self.levels)
        if self.output.listed != "each" and lengths.total() > self.workspace.budget.max_rows:
            return count_stored_lengths(self.levels)
        self.workspace.budget.check_rows(lengths.total(), stage, "itemsets")
        self.workspace.budget.check_rows(self.output.count_rows(lengths), stage, self.output.unit)
        return lengths

    def _create_context(self, previous: Level, record: Pass, candidates: CandidateBatches | None = None) -> PassContext:
        return PassContext(
            self.workspace,
            self.baskets,
            previous,
            record,
            remaining_passes=(self.options.max_length or inf) - record.k,
            generate_candidates=lambda: (
                candidates or generate_candidates(self.workspace, self.baskets, previous, self.options)
            ),
            stored_rows=0 if candidates or self.level_filters else sum(level.table.rows for level in self.levels),
        )

    def _create_level(self, frequent: Table, previous: Level) -> Level:
        level = Level.from_table(self.workspace, previous.k + 1, frequent)
        # Every subset of the perfect extensions is listed, which is correct only without constraints.
        may_skip = self._is_plain_hybrid and not self.level_filters and not self.options.max_length
        return level.skip_implied() if previous.skips_implied or (may_skip and _should_skip_implied(level)) else level

    def _filter_level(self, levels: list[Level]) -> Level:
        level = levels[-1]
        for level_filter in self.level_filters:
            level = Level.from_table(self.workspace, level.k, level_filter(levels))
        return level

    def _can_extend(self, level: Level) -> bool:
        if level.k == self.options.max_length:
            return False
        if not uses_apriori_gen(self.options):
            return level.table.rows > 0
        # A candidate that survives the prune has k+1 subsets in this level.
        return level.join_size > 0 and level.table.rows > level.k

    @property
    def _is_plain_hybrid(self) -> bool:
        return self.options.algorithm == "hybrid" and uses_apriori_gen(self.options)

    def _check_result_size(self, previous: Level) -> None:
        baskets, max_rows = self.baskets, self.workspace.budget.max_rows
        if previous.k == 1:
            # With a level filter, the subsets of a frequent itemset need not be in the result.
            if baskets.lists and baskets.has_many_pairs and not self.level_filters:
                size_estimation.check_long_itemsets(self.workspace, baskets, self.options.max_length)
            return
        expected_rows = previous.join_size * self.passes[-1].frequent / max(self.passes[-1].joined, 1)
        expected_rows *= self.output.count_rows_per_itemset(previous.k + 1)
        is_heavy = (
            previous.join_size > _SAMPLING_JOIN_FRACTION * max_rows
            or expected_rows > _SAMPLING_OUTPUT_FRACTION * max_rows
        )
        if is_heavy and self.output.is_predictable:
            lengths = self.check_length_counts(f"Before pass {previous.k + 1}")
            if previous.join_size > self._next_sample_join_size:
                self._next_sample_join_size = 4 * previous.join_size
                self._check_sampled_size(previous, lengths)

    def _check_sampled_size(self, previous: Level, lengths: Counter[int]) -> None:
        workspace, levels, lists_each = self.workspace, list(self.levels), self.output.listed == "each"
        known_rows = self.output.count_rows(lengths) if lists_each else 0
        if self._is_plain_hybrid:
            selector = self._selector.copy_state()
        else:
            selector = PlanSelector(workspace, self.baskets, Options())

        def count_candidates(level: Level, candidates: CandidateBatches) -> Level | None:
            if level.k == self.options.max_length:
                return None
            frequent = selector.count_pass(self._create_context(level, Pass(level.k + 1, ""), candidates))
            if frequent is None:
                return None
            children = Level.from_table(workspace, level.k + 1, frequent)
            levels.append(children if lists_each or self.level_filters else children.skip_implied())
            return self._filter_level(levels)

        extensions = self.perfect_extensions.get_table(levels, previous.k - 1 if lists_each else 0)
        totals: Counter[int] = Counter()
        with workspace.open_scope(is_isolated=True):
            for k, sizes in size_estimation.estimate_level_sizes(workspace, previous, extensions, count_candidates):
                totals.update({n: round(size * self.output.count_rows_per_itemset(k)) for n, size in enumerate(sizes)})
                estimates = [known_rows + total for total in totals.values()]
                workspace.budget.check_estimates(estimates, f"Before pass {previous.k + 1}", self.output.unit)


def _should_skip_implied(level: Level) -> bool:
    """Whether skipping perfect extensions shrinks the next join by over 500 rows and over 20%."""
    return level.join_size - level.join_size_without_implied > max(500, level.join_size // 5)
