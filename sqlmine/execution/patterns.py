"""Derives the result rows from the frequent itemsets: candidate generation, filtering, ranking and columns."""

from dataclasses import replace

from sqlmine.errors import InputError, suggest_choice
from sqlmine.extensions.base import CandidateGenerator, Candidates, Extension
from sqlmine.extensions.context import MiningContext
from sqlmine.extensions.registry import EXTENSIONS
from sqlmine.extensions.result_kind import RULES, Direction
from sqlmine.measures import MEASURES, build_measure_sql, is_measure
from sqlmine.mining.rules import generate_rules
from sqlmine.options import Options
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Sql, TemplateParameter


def generate_candidates(context: MiningContext) -> tuple[MiningContext, Sql]:
    """Return the context with its rule statistics, and every row that meets the thresholds and predicates."""
    # A call's own generator is last in the list, and takes precedence.
    generators = reversed(context.get_extensions(CandidateGenerator))
    generated = next(filter(None, (generator.generate_candidates(context) for generator in generators)), None)
    if context.kind is RULES:
        return _select_rules(context, generated)
    return context, context.workspace.render_template(
        "execution/candidate_itemsets",
        itemsets=generated.select if generated else context.mined.frequent.select,
        min_length=context.options.effective_min_length,
        predicate=context.predicates.build_itemset_predicate(),
    )


def _select_rules(context: MiningContext, generated: Candidates | None) -> tuple[MiningContext, Sql]:
    workspace, options = context.workspace, context.options
    thresholds = {"confidence": options.min_confidence, "lift": options.min_lift}
    if generated:
        rules = generated.select
        context = replace(context, generated_rules=rules, rules_checked=generated.rules_checked)
    else:
        only = options.consequent_only
        consequent_items = None if only is None else context.predicates.build_membership(only)
        confident_rules = generate_rules(
            workspace,
            context.mined.frequent,
            context.mined.keyed,
            options,
            context.predicates.build_itemset_predicate(),
            consequent_items,
        )
        rules, context = confident_rules.select, replace(context, rules_checked=confident_rules.checked_count)
        del thresholds["confidence"]
    predicates = [context.predicates.build_rule_predicate()] + [
        workspace.render_sql("$measure >= $minimum", measure=build_measure_sql(name), minimum=minimum)
        for name, minimum in thresholds.items()
        if minimum
    ]
    predicate = syntax.join_conditions(predicates)
    return context, workspace.render_sql("SELECT * FROM $rules AS r WHERE $predicate", rules=rules, predicate=predicate)


def _precedes_top(context: MiningContext, extension: Extension) -> bool:
    return context.options.by in extension.columns or extension.get_traits(context).precedes_top


def apply_row_filters(context: MiningContext, rows: Sql) -> Sql:
    """Apply the extensions that filter `rows`, or add a column that a filter or the ranking uses."""
    for extension in context.extensions:
        if _precedes_top(context, extension):
            rows = extension.transform_rows(context, rows)
    return rows


def select_result_rows(context: MiningContext, rows: Sql) -> Sql:
    """Select the `top` rows of each group, then add the expensive columns that the ranking does not use."""
    if context.options.top:
        name, direction = resolve_ranking(context)
        score = build_column_sql(name)
        if direction == "ASC":
            score = context.workspace.render_sql("-$score", score=score)
        rows = context.select_top_rows(rows, score, context.kind.sides, context.options.top)
    for extension in context.extensions:
        if not _precedes_top(context, extension):
            rows = extension.transform_rows(context, rows)
    return rows


def resolve_ranking(context: MiningContext) -> tuple[str, Direction]:
    """Validate `by`, and return its column name and sort direction."""
    by = "count" if context.options.ranks_by_count else str(context.options.by)
    directions: dict[str, Direction] = {"count": "DESC", "length": "DESC"}
    for extension in context.extensions:
        directions |= extension.columns
    if by in directions:
        return by, directions[by]
    if context.kind.has_measures and is_measure(by):
        return by, "DESC"
    for extension_class in EXTENSIONS:
        if by in extension_class.columns:
            for name in extension_class.arguments:
                if context.options.get_accepted_arguments().get(name) is Options.get_declared_arguments()[name]:
                    raise InputError(f"by={by!r} needs {name}.")
    choices = [*directions, *MEASURES] if context.kind.has_measures else [*directions]
    raise InputError(f"by cannot be {by!r}. {suggest_choice(by, choices)}")


def get_added_columns(context: MiningContext) -> list[str]:
    """Return the names of the columns that the options add, including the ranking column."""
    extension_columns = [name for extension in context.extensions for name in extension.columns]
    return [*context.options.measures, *extension_columns, resolve_ranking(context)[0]]


def build_column_sql(name: str) -> TemplateParameter:
    """Return a measure's expression over the counts, or a reference to any other column."""
    return build_measure_sql(name) if is_measure(name) else Sql(name)
