"""`max_p`: the one-sided Fisher test, and multiple-testing corrections."""

from collections.abc import Callable
from typing import ClassVar

from sqlmine.extensions.base import Extension, Traits
from sqlmine.extensions.context import MiningContext
from sqlmine.extensions.customers import Customers
from sqlmine.extensions.pattern_column import add_pattern_column
from sqlmine.extensions.result_kind import Direction
from sqlmine.extensions.size_model import add_poisson_p_value, build_size_bias_note
from sqlmine.options import Options
from sqlmine.pattern_counting import compute_design_effects
from sqlmine.sources.transaction_items import get_group_columns, match_groups
from sqlmine.templates.fragments import Sql, Table, TemplateParameter
from sqlmine.workspace import Workspace

# A side of a rule is a 64-bit mask in `count_tests.sql`.
_MAX_SIDE_LENGTH = 64


def filter_significant_rows(
    workspace: Workspace,
    rows: Sql,
    options: Options,
    per_names: tuple[str, ...],
    count_tests: Callable[[], TemplateParameter],
) -> Sql:
    """Select the rows whose corrected `p_value` is at most `max_p`. `count_tests` returns (`per1`.., tested)."""
    max_p = options.max_p or 1.0
    # A correction never lowers a p-value, so the rows above `max_p` can be dropped first.
    significant_rows = workspace.render_sql(
        "SELECT * FROM $rules AS r WHERE p_value <= $max_p", rules=rows, max_p=max_p
    )
    if not options.has_correction:
        return significant_rows
    return workspace.render_template(
        "extensions/significance/correct_p_values",
        rules=significant_rows,
        tested=count_tests(),
        per=get_group_columns(per_names),
        rule_per=get_group_columns(per_names, "r"),
        same_group=match_groups(per_names, "r", "t"),
        correction=workspace.engine.quote.quote_text(options.correction),
        max_p=max_p,
    )


def add_design_effects(context: MiningContext, rules: Table) -> Table:
    """One customer's baskets are correlated, so the tests divide the counts by the column `design_effect`."""
    effects = add_pattern_column(context, rules, "design_effect", compute_design_effects)
    return context.workspace.store_table("design_effects", effects)


def add_effective_p_value(workspace: Workspace, rules: Table) -> Sql:
    """The Poisson test of `count` against `expected_count`, both divided by `design_effect`."""
    effective = workspace.render_template("extensions/significance/effective_expectation", rules=rules)
    return add_poisson_p_value(workspace, rules.derive_table(effective), "effective_count", "effective_mean")


class Significance(Extension):
    arguments = ("max_p",)
    columns: ClassVar[dict[str, Direction]] = {"p_value": "ASC"}
    #: Skips the scan for the note on basket sizes in later rounds of `top`.
    _has_checked_sizes = False

    def get_traits(self, context: MiningContext) -> Traits:
        return Traits(filters_rows=True, precedes_top=True, needs_all_frequent=context.options.has_correction)

    def transform_rows(self, context: MiningContext, rows: Sql) -> Sql:
        workspace, options = context.workspace, context.options
        if context.input_transactions and not options.adjust and not self._has_checked_sizes:
            self.notes, self._has_checked_sizes = build_size_bias_note(workspace, context.source_items), True
        rules, has_customers = workspace.store_table("rules", rows), bool(context.get_extensions(Customers))
        if has_customers:
            rules = add_design_effects(context, rules)
        if not options.adjust:
            rows = self._add_fisher_p_value(context, rules, Sql("design_effect" if has_customers else "1"))
        elif has_customers:
            rows = add_effective_p_value(workspace, rules)
        else:
            rows = add_poisson_p_value(workspace, rules, "count", "expected_count")
        return filter_significant_rows(workspace, rows, options, context.per_names, lambda: self._count_tests(context))

    def _add_fisher_p_value(self, context: MiningContext, rules: Table, design_effect: Sql) -> Sql:
        """Rules with the same 2x2 table share one test."""
        workspace = context.workspace
        with_margins = workspace.render_template(
            "extensions/significance/effective_counts", rules=rules, design_effect=design_effect
        )
        tables = workspace.render_template("extensions/significance/distinct_tables", rules=with_margins)
        tests = workspace.materialize_template("extensions/significance/fisher", tables=tables)
        return workspace.render_template("extensions/significance/join_p_values", rules=with_margins, tests=tests)

    def _count_tests(self, context: MiningContext) -> Table:
        if context.generated_rules:
            return context.workspace.materialize_template(
                "extensions/significance/count_generated_rules",
                per=context.get_group_columns(),
                rules=context.generated_rules,
                predicate=context.predicates.build_rule_predicate(),
            )
        options, build_membership = context.options, context.predicates.build_membership
        return context.workspace.materialize_template(
            "extensions/significance/count_tests",
            keyed=context.mined.keyed,
            per=context.get_group_columns(),
            min_length=options.effective_min_length,
            predicate=context.predicates.build_itemset_predicate(),
            max_antecedent=options.max_antecedent or _MAX_SIDE_LENGTH,
            max_consequent=options.max_consequent or _MAX_SIDE_LENGTH,
            antecedent_contains=build_membership(options.antecedent_contains),
            consequent_contains=build_membership(options.consequent_contains),
            antecedent_only=build_membership(options.antecedent_only),
            consequent_only=build_membership(options.consequent_only),
        )
