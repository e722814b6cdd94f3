"""Rule generation (ap-genrules): finds the confident rules by extending consequents one item at a time."""

from dataclasses import dataclass
from functools import cached_property

from sqlmine.mining import candidates
from sqlmine.mining.frequent_itemsets import FrequentItemsets
from sqlmine.options import Options
from sqlmine.templates import syntax
from sqlmine.templates.fragments import TRUE, Select, Sql, Table, TemplateParameter
from sqlmine.workspace import Workspace
from sqlmine.workspace.budget import RULE_ERROR_HINT, count_subsets

# If the rules could exceed `max_rows`, two samples of one itemset in this many are processed first.
_SAMPLE_STRIDE = 512


@dataclass(frozen=True)
class ConfidentRules:
    #: A SELECT with the columns of `sql/mining/rules/sides.sql`.
    select: Sql
    #: The number of rules whose confidence was computed.
    checked_count: int


def generate_rules(
    workspace: Workspace,
    frequent: FrequentItemsets,
    keyed: Table,
    options: Options,
    predicate: Sql,
    consequent_predicate: Sql | None,
) -> ConfidentRules:
    """`predicate` filters the full itemset, and `consequent_predicate` each `item` of a consequent."""
    generator = _RuleGenerator(workspace, keyed, options, predicate, consequent_predicate)
    columns = Sql("key, count, length, item_keys" if predicate == TRUE else "key, count, length, item_keys, itemset")
    full_itemsets = workspace.engine.select_in_parallel(keyed, columns)
    if generator.max_rule_count > workspace.budget.max_rows:
        generator.check_result_size(full_itemsets)
    levels = generator.generate_levels(generator.select_seeds(full_itemsets), workspace.budget.max_rows)
    select = "SELECT i1 AS itemset_key, $key AS consequent_key, count, length FROM $level AS r WHERE is_confident"
    rules = syntax.build_union(
        workspace.render_sql(select, key=syntax.build_xor(syntax.get_items(size + 1, start=2)), level=level)
        for size, level in enumerate(levels, start=1)
    )
    sides = workspace.render_template(
        "mining/rules/sides", rules=rules, keyed=keyed, per=frequent.get_group_columns("a")
    )
    return ConfidentRules(sides, sum(level.rows for level in levels))


@dataclass
class _RuleGenerator:
    workspace: Workspace
    keyed: Table
    options: Options
    predicate: Sql
    consequent_predicate: Sql | None
    #: The confident rules of the last `generate_levels` call, if it had to count them.
    _confident_count: int = 0

    @cached_property
    def _length_counts(self) -> dict[int, int]:
        select = "SELECT length, count(*) FROM $keyed AS k WHERE length >= $min_length AND $predicate GROUP BY 1"
        return dict(
            self.workspace.fetch_all(
                select, keyed=self.keyed, min_length=self.options.effective_min_length, predicate=self.predicate
            )
        )

    @property
    def max_rule_count(self) -> int:
        return sum(
            count * count_subsets(length, self.options.max_consequent) for length, count in self._length_counts.items()
        )

    @property
    def _threshold_parameters(self) -> dict[str, TemplateParameter]:
        # Lift is at most N over the antecedent's count. The margin is for rounding.
        lift = self.options.min_lift
        can_reach_lift = self.workspace.render_sql("count * $lift <= n", lift=lift * (1 - 1e-9)) if lift else TRUE
        return {"min_confidence": self.options.min_confidence, "can_reach_lift": can_reach_lift}

    def select_seeds(self, full_itemsets: Sql) -> Select:
        seeds = self.workspace.render_template(
            "mining/rules/one_item_consequents",
            keyed=full_itemsets,
            min_length=self.options.effective_min_length,
            predicate=self.predicate,
        )
        if self.consequent_predicate:
            return self.workspace.render_template(
                "mining/rules/allowed_consequents",
                one_item_consequents=seeds,
                keyed=self.keyed,
                predicate=self.consequent_predicate,
            )
        return seeds

    def generate_levels(self, seeds: Select, max_rules: int) -> list[Table]:
        """The checked rules, by consequent length. Stops once more than `max_rules` are confident."""
        workspace, max_length = self.workspace, max(self._length_counts, default=2)
        levels, self._confident_count = list[Table](), 0
        for size in range(1, min(max_length - 1, self.options.max_consequent or max_length) + 1):
            stage, items = f"Rules with {size}-item consequents", syntax.get_items(size + 1, "r")
            unchecked = self._generate_candidates(levels[-1], seeds, size) if levels else seeds
            workspace.budget.check_selects([unchecked], self.max_rule_count, stage, "candidate rules", RULE_ERROR_HINT)
            checked = workspace.render_template(
                "mining/rules/check_confidence",
                candidates=unchecked,
                keyed=self.keyed,
                items=items,
                antecedent_key=syntax.build_xor(items),
                **self._threshold_parameters,
            )
            levels.append(workspace.store_table(f"rules_{size}", checked, numbered=True, plan="as_written"))
            if self.max_rule_count > max_rules:
                (count,) = workspace.fetch_one("SELECT count(*) FROM $level AS r WHERE is_confident", level=levels[-1])
                self._confident_count += count
                workspace.budget.check_rows(self._confident_count, stage, "rules", RULE_ERROR_HINT)
            if levels[-1].rows == 0 or self._confident_count > max_rules:
                break
        return levels

    def check_result_size(self, full_itemsets: Sql) -> None:
        workspace, stage = self.workspace, "Before the first pass over rules"
        if not self.consequent_predicate:
            guaranteed = workspace.render_template(
                "mining/rules/guaranteed_rules",
                one_item_consequents=self.select_seeds(full_itemsets),
                keyed=self.keyed,
                **self._threshold_parameters,
            )
            rules = sum(
                n * count_subsets(length - 1, self.options.max_consequent)
                for length, n in workspace.engine.fetch_all(guaranteed)
            )
            workspace.budget.check_rows(rules, stage, "rules", RULE_ERROR_HINT)
        estimates = []
        for sample in workspace.budget.partition_rows(full_itemsets, Sql("key >> 1"), _SAMPLE_STRIDE)[:2]:
            with workspace.open_scope():
                self.generate_levels(self.select_seeds(sample), 4 * workspace.budget.max_rows // _SAMPLE_STRIDE)
            estimates.append(self._confident_count * _SAMPLE_STRIDE)
            if estimates[-1] < workspace.budget.max_rows:
                return
        workspace.budget.check_estimates(estimates, stage, "rules", RULE_ERROR_HINT)

    def _generate_candidates(self, previous: Table, seeds: Sql, size: int) -> Select:
        workspace = self.workspace

        def select_extendable(columns: TemplateParameter, rules: TemplateParameter = previous) -> Table:
            select = "SELECT $columns FROM $rules AS r WHERE is_confident AND length > $size"
            return previous.derive_table(workspace.render_sql(select, columns=columns, rules=rules, size=size))

        if self.options.rule_algorithm == "simple":
            return workspace.render_template(
                "mining/rules/simple_candidates",
                rules=select_extendable(Sql("*")),
                one_item_consequents=seeds,
                items=syntax.get_items(size, "r"),
                last_item=syntax.get_item(size, "r"),
                new_item=syntax.get_item(size + 1),
            )
        parents = select_extendable(Sql("*"), workspace.engine.select_in_parallel(previous, Sql("rowid AS id, *"))).name
        siblings, keys = select_extendable([Sql("rowid AS id"), syntax.get_items(size)]), select_extendable(Sql("key"))
        joined = candidates.join_parents(workspace, size + 1, parents, siblings, Sql("p.count, p.length"))
        return candidates.prune_candidates(
            workspace, size + 1, joined, keys, previous.rows > candidates.MAX_SMALL_JOIN, key_column_count=1
        )
