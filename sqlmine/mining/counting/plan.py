"""The interface of a counting plan."""

from abc import ABC, abstractmethod
from math import inf, log
from typing import ClassVar

from sqlmine.compiled.registry import estimate_load_cost
from sqlmine.mining.baskets import Baskets
from sqlmine.mining.counting.context import PassContext
from sqlmine.templates.fragments import Table
from sqlmine.workspace import Workspace

# The cost multiplier for a row of C^k that spills to disk.
_SPILL_PENALTY = 4
# C^(k-1), a hash table of it and C^k are all alive during a pass.
_TIDLIST_COPIES = 3


class CountingPlan(ABC):
    """A support counting method. One instance counts successive passes, until another plan is cheaper."""

    #: The values of the `plan` and `method` columns of `.passes`.
    name: ClassVar[str]
    method: ClassVar[str]
    #: Whether it stores C^k, and so does not rescan the baskets.
    stores_tidlists: ClassVar[bool] = False
    #: Whether it counts a generated C_k after pass 2, rather than generating candidates during its scan.
    needs_candidates: ClassVar[bool] = True
    #: Whether its statements call the compiled functions.
    is_compiled: ClassVar[bool] = False
    #: The first and the last pass at which it can start.
    start_passes: ClassVar[tuple[int, float]] = (2, inf)

    def __init__(self, workspace: Workspace, baskets: Baskets) -> None:
        self.workspace, self.baskets, self.costs = workspace, baskets, workspace.engine.costs
        #: The stored C^k, as rows or bitmaps.
        self.tidlists: Table | None = None

    def supports_pass(self, context: PassContext) -> bool:
        """Whether the plan can start at this pass, on this engine and this representation of the baskets."""
        is_available = self.workspace.compiled is not False if self.is_compiled else self.baskets.lists is not None
        return is_available and self.start_passes[0] <= context.k <= self.start_passes[1]

    @abstractmethod
    def estimate_cost(self, context: PassContext) -> float:
        """Nanoseconds for this and all remaining passes. The start-up cost is omitted once the plan has started."""

    @abstractmethod
    def count_pass(self, context: PassContext) -> Table:
        """Store L_k."""

    def drop_tidlists(self) -> None:
        """Drop C^k when another plan takes over."""
        self.workspace.drop_tables(self.tidlists)

    def _estimate_block_cost(self) -> float:
        """Nanoseconds before a compiled function can count."""
        if self.baskets.has_blocks(self.workspace):
            return 0
        return estimate_load_cost(self.workspace) + self.baskets.occurrence_count * self.costs.number_row

    def _replace_tidlists(self, table: Table) -> Table:
        self.drop_tidlists()
        self.tidlists = table
        return table

    def _apply_spill_penalty(self, cost: float, byte_count: float) -> float:
        return cost if byte_count * _TIDLIST_COPIES <= self.workspace.budget.memory_bytes else cost * _SPILL_PENALTY


def estimate_remaining_passes(context: PassContext) -> float:
    """The estimated number of later passes, which grows with the logarithm of the candidate count."""
    return min(log(max(context.candidate_count / context.k, 1), 4), context.remaining_passes)


def estimate_work_factor(context: PassContext) -> float:
    """The estimated ratio of the candidates of all remaining passes to those of this pass."""
    return 1 + estimate_remaining_passes(context) / 3
