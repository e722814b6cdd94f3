"""`kind`: closed, maximal and generator itemsets."""

from sqlmine.extensions.base import CandidateGenerator, Candidates, Traits
from sqlmine.extensions.context import MiningContext


class ItemsetKind(CandidateGenerator):
    arguments = ("kind",)

    def get_traits(self, context: MiningContext) -> Traits:
        kind = context.options.kind
        return Traits(
            filters_rows=True,
            drops_subsets=True,
            needs_supersets=kind != "generators",
            needs_all_frequent=kind == "maximal",
        )

    def generate_candidates(self, context: MiningContext) -> Candidates:
        workspace, kind, keyed = context.workspace, context.options.kind, context.mined.keyed
        if kind == "generators":
            return Candidates(workspace.render_template("extensions/kinds/generators", keyed=keyed))
        return Candidates(
            workspace.render_template("extensions/kinds/closed", keyed=keyed, is_maximal=kind == "maximal")
        )
