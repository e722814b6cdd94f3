"""`prune_redundant`: drops a rule if a subset of its antecedent has at least the same confidence."""

from itertools import count

from sqlmine.extensions.base import Extension, Traits
from sqlmine.extensions.context import MiningContext
from sqlmine.templates.fragments import Sql


class Redundancy(Extension):
    arguments = ("prune_redundant",)

    def get_traits(self, context: MiningContext) -> Traits:
        return Traits(filters_rows=True, precedes_top=True)

    def transform_rows(self, context: MiningContext, rows: Sql) -> Sql:
        """Each iteration removes one more item from the antecedents of the remaining rules.

        The confidence of a generalization comes from the itemset counts, so other filters do not affect it.
        """
        workspace, rules, generalizations = context.workspace, context.workspace.store_table("rules", rows), None
        frontier = workspace.render_template("extensions/redundancy/initial_frontier", rules=rules)
        for depth in count(1):
            previous = generalizations
            generalizations = workspace.materialize_template(
                "extensions/redundancy/generalize_rules", frontier=frontier, keyed=context.mined.keyed, depth=depth
            )
            if generalizations.rows == 0:
                break
            remaining_rules = workspace.materialize_template(
                "extensions/redundancy/non_redundant_rules", rules=rules, generalizations=generalizations
            )
            workspace.drop_tables(previous, rules)
            rules, frontier = (
                remaining_rules,
                workspace.render_template(
                    "extensions/redundancy/non_redundant_rules", rules=generalizations, generalizations=generalizations
                ),
            )
        return rules.name
