"""`max_antecedent`: the maximum length of a rule's antecedent."""

from math import comb

from sqlmine.extensions.base import CandidateGenerator, Candidates, Traits
from sqlmine.extensions.context import MiningContext
from sqlmine.templates import syntax


class MaxAntecedent(CandidateGenerator):
    arguments = ("max_antecedent",)

    def get_traits(self, context: MiningContext) -> Traits:
        return Traits(filters_rows=True)

    def generate_candidates(self, context: MiningContext) -> Candidates | None:
        """Enumerate the short antecedents directly; growing consequents would visit all longer ones first."""
        workspace, max_size = context.workspace, context.options.max_antecedent or 0
        if context.options.max_rule_length:
            return None
        predicate = context.predicates.build_itemset_predicate()
        level = workspace.render_template(
            "extensions/max_antecedent/empty_antecedents",
            keyed=context.mined.keyed,
            min_length=context.options.effective_min_length,
            predicate=predicate,
        )
        counts_by_length = dict(
            workspace.fetch_all("SELECT length, count(*) FROM $itemsets AS i GROUP BY length", itemsets=level)
        )
        sizes = range(1, min(max_size, max(counts_by_length, default=2) - 1) + 1)
        rule_count = sum(
            itemset_count * comb(length, size)
            for length, itemset_count in counts_by_length.items()
            for size in sizes
            if size < length
        )
        if rule_count > workspace.budget.max_rows:
            return None
        levels = []
        for size in sizes:
            level = workspace.render_template(
                "extensions/max_antecedent/extend_antecedents", antecedents=level, size=size
            )
            levels.append(level)
        rows = workspace.render_template(
            "extensions/max_antecedent/consequent_keys", antecedents=syntax.build_union(levels)
        )
        return Candidates(
            workspace.render_template(
                "mining/rules/sides", rules=rows, keyed=context.mined.keyed, per=context.get_group_columns("a")
            ),
            rule_count,
        )
