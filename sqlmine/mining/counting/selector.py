"""Selects the plan for each pass: the cheapest one that the options allow and the engine supports."""

import copy
from typing import Self

from sqlmine.mining.baskets import Baskets
from sqlmine.mining.counting.apriori import Apriori, AprioriTid
from sqlmine.mining.counting.baselines import Ais, Setm
from sqlmine.mining.counting.compiled_bitmaps import CompiledBitmaps
from sqlmine.mining.counting.context import PassContext
from sqlmine.mining.counting.pairs import CompiledPairs, Pairs
from sqlmine.mining.counting.plan import CountingPlan
from sqlmine.mining.counting.words import ProjectedWords, Words
from sqlmine.options import Options
from sqlmine.templates.fragments import Table
from sqlmine.workspace import Workspace

type Plans = tuple[type[CountingPlan], ...]

PLANS: dict[str, Plans] = {
    "hybrid": (Pairs, CompiledPairs, Apriori, Words, ProjectedWords, CompiledBitmaps),
    "apriori": (Apriori,),
    "apriori_tid": (AprioriTid,),
    "ais": (Ais,),
    "setm": (Setm,),
    "brute_force": (Apriori,),
}
_UNPACKED_HYBRID: Plans = (Pairs, CompiledPairs, Apriori, AprioriTid)
# A lower bound on the cost of starting a plan from the baskets, in hashed pairs per row and in statements.
_MIN_START_PAIRS_PER_ROW, _MIN_START_STATEMENTS = 3, 30


class PlanSelector:
    def __init__(self, workspace: Workspace, baskets: Baskets, options: Options) -> None:
        self.workspace, self.baskets, self.switch_pass = workspace, baskets, options.switch_pass
        self._plans = PLANS[options.algorithm] if options.packed else _UNPACKED_HYBRID
        #: The plan that stores C^k, once one does.
        self._active_plan: CountingPlan | None = None

    def count_pass(self, context: PassContext) -> Table | None:
        """L_k, or None where the prune leaves no candidate."""
        context.has_narrow_candidates = isinstance(self._active_plan, CompiledBitmaps)
        if all(plan.needs_candidates for plan in self._plans) and context.is_empty:
            return None
        plan, context.record.reason = self._choose_plan(context)
        context.record.method, context.record.plan = plan.method, plan.name
        if self._active_plan and plan is not self._active_plan:
            self._active_plan.drop_tidlists()
        self._active_plan = plan if plan.stores_tidlists else None
        return plan.count_pass(context)

    def copy_state(self) -> Self:
        """A selector that continues from the same state without modifying this one."""
        other = copy.copy(self)
        other._active_plan = copy.copy(self._active_plan)
        return other

    def _choose_plan(self, context: PassContext) -> tuple[CountingPlan, str]:
        active_plan, costs = self._active_plan, self.workspace.engine.costs
        min_start_cost = (
            _MIN_START_PAIRS_PER_ROW * self.baskets.occurrence_count * costs.hashed_pair
            + _MIN_START_STATEMENTS * costs.statement
        )
        if active_plan and (
            len(self._plans) == 1 or active_plan.is_compiled or active_plan.estimate_cost(context) < min_start_cost
        ):
            return active_plan, "C^k follows from the last one"
        allowed = (plan(self.workspace, self.baskets) for plan in self._plans if self._allows_plan(plan, context.k))
        plans = [plan for plan in allowed if plan.supports_pass(context)] + ([active_plan] if active_plan else [])
        if self.workspace.compiled or self.baskets.has_blocks(self.workspace):
            plans = [plan for plan in plans if plan.is_compiled] or plans
        if len(plans) == 1:
            return plans[0], f"switch_pass is {self.switch_pass}" if self.switch_pass else "no other plan applies"
        plan_costs = {plan: plan.estimate_cost(context) for plan in plans}
        best, second, *_ = sorted(plan_costs, key=plan_costs.__getitem__)
        return best, f"{best.name} costs {plan_costs[best] / plan_costs[second]:.2f} of {second.name}"

    def _allows_plan(self, plan: type[CountingPlan], k: int) -> bool:
        """The switch to C^k is irreversible."""
        if self._active_plan:
            return plan.stores_tidlists and not isinstance(self._active_plan, plan)
        return not self.switch_pass or plan.stores_tidlists == (k >= self.switch_pass)
