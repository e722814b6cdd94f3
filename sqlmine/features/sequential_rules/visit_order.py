"""`adjust="visit_order"`: the null model in which each customer's visits are permuted over the same times.

Of a customer's n visits, a contain the antecedent and no consequent item, and b contain the consequent. The customer
adds `a * b / n` to `expected_count`. With `within`, each window of w visits instead adds
`a / n * (1 - C(n - 1 - b, w) / C(n - 1, w))`. With `repeats`, a visit with both sides also counts, with b - 1 for b.

The test divides both counts by the design effect. The correction covers every rule that the items can form,
regardless of thresholds and item filters. The shortest length gets 1/2 of `max_p`, the next 1/4, and so on.
"""

from dataclasses import replace
from functools import partial
from math import factorial
from typing import ClassVar

from sqlmine.extensions.base import Extension, Traits
from sqlmine.extensions.context import MiningContext
from sqlmine.extensions.result_kind import Direction
from sqlmine.extensions.significance import add_design_effects, add_effective_p_value, filter_significant_rows
from sqlmine.features.sequential_rules.visits import ANTECEDENT_OFFSET, CONSEQUENT_OFFSET, Visits
from sqlmine.options import Options
from sqlmine.sources.transaction_items import match_groups
from sqlmine.templates import syntax
from sqlmine.templates.fragments import TRUE, Sql, Table, TemplateParameter
from sqlmine.workspace import Workspace

#: The significance level that the summary uses without `max_p`.
_DEFAULT_MAX_P = 0.05


class VisitOrderModel(Extension):
    """Adds each rule's mean count over all permutations."""

    columns: ClassVar[dict[str, Direction]] = {"expected_count": "DESC", "adjusted_lift": "DESC"}

    def __init__(self, context: MiningContext, visits: Visits, is_tested: bool) -> None:
        self._repeats, self._is_tested = visits.repeats, is_tested
        self._visits = visits.materialize_template(
            "features/sequential_rules/visit_order/window_sizes", visits=visits.store_windows()
        )
        self.visit_items = visits.materialize_template(
            "features/sequential_rules/visit_order/visit_items",
            visits=self._visits,
            per=context.transaction_items.get_per_columns("v") or Sql("0 AS per1"),
            same_group=_match_group(context, "l", "v"),
        )

    def get_traits(self, context: MiningContext) -> Traits:
        return Traits(precedes_top=self._is_tested)

    def transform_rows(self, context: MiningContext, rows: Sql) -> Sql:
        workspace = context.workspace
        workspace.progress.set_status("computing expected counts")
        with workspace.open_scope() as retained_tables:
            rules = workspace.materialize_template(
                "features/sequential_rules/visit_order/rule_sides",
                rules=workspace.store_table("rules", rows),
                per=context.get_group_columns(),
            )
            antecedents = self._match_side(context, rules, "antecedent", ANTECEDENT_OFFSET)
            consequents = self._match_side(context, rules, "consequent", CONSEQUENT_OFFSET)
            frequencies = _count_by_customer(workspace, consequents)
            rates = workspace.materialize_template(
                "features/sequential_rules/visit_order/consequent_rates",
                frequencies=frequencies,
                hit_rates=workspace.materialize_template(
                    "features/sequential_rules/visit_order/hit_rates", visits=self._visits, frequencies=frequencies
                ),
                repeats=self._repeats,
            )
            overlaps = workspace.materialize_template(
                "features/sequential_rules/visit_order/overlaps",
                matches=consequents,
                rates=rates,
                repeats=self._repeats,
            )
            products = [
                _multiply_sides(
                    workspace, rules, _count_by_customer(workspace, antecedents).name, rates.name, "customer"
                ),
                _multiply_sides(workspace, rules, _select_complete(workspace, antecedents), overlaps.name, "visit"),
            ]
            select = workspace.render_template(
                "features/sequential_rules/visit_order/expected_counts",
                rules=rules,
                products=syntax.build_union(products),
            )
            retained_tables.append(workspace.store_table("expected", select, plan="as_written"))
        return workspace.render_template("extensions/adjust/adjusted_lift", rules=retained_tables[0])

    def _match_side(self, context: MiningContext, rules: Table, side: str, item_offset: int) -> Table:
        return context.workspace.materialize_template(
            "features/sequential_rules/visit_order/matches",
            transaction_items=self.visit_items.name,
            rules=rules,
            side=Sql(side),
            side_id=Sql(f"{side}_id"),
            item_offset=item_offset,
            per=context.get_group_columns(),
            same_group=_match_group(context, "l", "m"),
        )


class VisitOrderTest(Extension):
    """The Poisson test against `expected_count`, with customers as the independent units."""

    arguments = ("max_p",)
    columns: ClassVar[dict[str, Direction]] = {"p_value": "ASC"}

    def __init__(self, visit_items: Table, repeats: bool) -> None:
        self._visit_items, self._repeats = visit_items, repeats

    def get_traits(self, context: MiningContext) -> Traits:
        return Traits(filters_rows=True, precedes_top=True, needs_all_frequent=context.options.has_correction)

    def transform_rows(self, context: MiningContext, rows: Sql) -> Sql:
        workspace = context.workspace
        rules = add_design_effects(context, workspace.store_table("rules", rows))
        rows = workspace.store_table("tested", add_effective_p_value(workspace, rules)).name
        options = replace(context.options, max_p=context.options.max_p or _DEFAULT_MAX_P)
        lengths = workspace.fetch_all("SELECT DISTINCT length FROM $rules AS r ORDER BY length", rules=rows)
        significant = syntax.build_union(
            filter_significant_rows(
                workspace,
                workspace.render_sql("SELECT * FROM $rules AS r WHERE length = $length", rules=rows, length=length),
                options,
                context.per_names,
                partial(self._count_tests, context, length),
            )
            for (length,) in lengths or [(2,)]
        )
        if context.options.max_p:
            return significant
        (count,) = workspace.fetch_one("SELECT count(*) FROM $rules AS r", rules=significant)
        self.notes = [
            f"{count:,} {'rule is' if count == 1 else 'rules are'} significant against a random order of visits, at"
            f" max_p={_DEFAULT_MAX_P} corrected for all possible rules. Any others may be chance."
        ]
        return rows

    def _count_tests(self, context: MiningContext, length: int) -> Table:
        return context.workspace.materialize_template(
            "features/sequential_rules/visit_order/test_counts",
            per=context.get_group_columns(),
            tested=_build_test_count(context.options, length, self._repeats),
            transaction_items=self._visit_items,
        )


def _build_test_count(options: Options, length: int, repeats: bool) -> Sql:
    """The number of possible rules of `length` over `item_count` items, divided by that length's share of `max_p`.

    The shares are 1/2, 1/4, ..., so that the many possible long rules do not mask the short ones.
    """
    terms = []
    for antecedent_length in range(1, length):
        consequent_length = length - antecedent_length
        if antecedent_length <= (options.max_antecedent or length) and consequent_length <= (
            options.max_consequent or length
        ):
            offsets = [*range(antecedent_length), *range(consequent_length)] if repeats else range(length)
            product = " * ".join(f"(item_count - {offset})" for offset in offsets)
            terms.append(f"{product} / {factorial(antecedent_length) * factorial(consequent_length)}")
    has_one_length = options.effective_min_length in (options.max_length, options.max_rule_length)
    inverse_share = 1 if has_one_length else 2 ** max(length - options.effective_min_length + 1, 1)
    return Sql(f"({' + '.join(terms)}) * {inverse_share}")


def _match_group(context: MiningContext, left: str, right: str) -> TemplateParameter:
    return match_groups(context.per_names, left, right) if context.per_names else TRUE


def _select_complete(workspace: Workspace, matches: Table) -> Sql:
    return workspace.render_sql("SELECT *, 1 AS weight FROM $matches AS m WHERE is_complete", matches=matches)


def _count_by_customer(workspace: Workspace, matches: Table) -> Table:
    select = "SELECT customer, side, count(*) AS weight FROM $matches AS m WHERE is_complete GROUP BY customer, side"
    return workspace.store_table("side_frequencies", workspace.render_sql(select, matches=matches))


def _multiply_sides(workspace: Workspace, rules: Table, antecedents: Sql, consequents: Sql, key: str) -> Sql:
    """Join the rules with the rows of both sides that share the column `key`, in the cheaper join order."""
    render = partial(workspace.render_template, rules=rules, antecedents=antecedents, consequents=consequents)
    by_key, by_rule = workspace.engine.fetch_one(
        render("features/sequential_rules/visit_order/join_sizes", key=Sql(key))
    )
    workspace.budget.check_work(
        int(min(by_key, by_rule)), "adjust='visit_order'", "join rows", "Set a higher min_count, or raise max_rows."
    )
    same_key = Sql(f"c.{key} = a.{key}")
    if by_key < by_rule:
        return render("features/sequential_rules/visit_order/products_by_key", same_key=same_key)
    return render("features/sequential_rules/visit_order/products_by_rule", same_key=same_key)
