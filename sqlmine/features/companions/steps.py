"""`companions`: the items that co-occur with each item."""

from dataclasses import dataclass
from functools import partial
from typing import Unpack

from sqlmine.errors import InputError, suggest_choice
from sqlmine.execution.inheritance import parse_call
from sqlmine.execution.patterns import build_column_sql
from sqlmine.execution.publishing import RunOutput, publish_rows
from sqlmine.execution.run import execute_run
from sqlmine.extensions.context import MiningContext
from sqlmine.extensions.result_kind import ResultKind
from sqlmine.features.companions.pairs import count_pair_rules, run_first_pass, select_top_k_rules
from sqlmine.features.docstrings import document_arguments
from sqlmine.measures import MEASURES, build_measure_sql, is_measure
from sqlmine.options import (
    RUNNING,
    SELECTION,
    SOURCE,
    THRESHOLDS,
    Options,
    declare_option,
    validate_positive_integer,
    validate_text,
)
from sqlmine.results.result import Result
from sqlmine.templates.fragments import Sql
lazy from sqlmine.features.keywords import CompanionKeywords

COMPANIONS = ResultKind(
    "companions",
    noun="companion",
    columns=("item", "companion", "rank", "count", "confidence", "lift", "score"),
    order={"item": "ASC", "rank": "ASC"},
    item_columns=("item", "companion"),
)
AFFINITY = "affinity"


def _validate_ranking(name: str, value: object) -> str:
    by = validate_text(name, value)
    if by not in (AFFINITY, "count") and not is_measure(by):
        raise InputError(f"{name} cannot be {by!r}. {suggest_choice(by, [AFFINITY, 'count', *MEASURES])}")
    return by


@dataclass(frozen=True)
class CompanionOptions(Options):
    call_name = "companions"
    accepted_arguments = (
        *(SOURCE, RUNNING, "min_support", "min_lift", "measures", "labels", "per"),
        *("excludes", "only", "cross_category", "same_category"),
    )
    common_arguments = ("tid", "item", "top", "by", "labels")

    min_count: int = declare_option(
        THRESHOLDS, validate_positive_integer, "Minimum number of baskets that contain both items.", 2
    )
    top: int = declare_option(SELECTION, validate_positive_integer, "Maximum number of companions per item.", 10)
    by: str = declare_option(
        SELECTION,
        _validate_ranking,
        "Ranking score: count, any measure, or affinity, which keeps only pairs above their expected count.",
        AFFINITY,
    )


@document_arguments(CompanionOptions)
def companions(source: object, con: object = None, **arguments: Unpack[CompanionKeywords]) -> Result:
    """For every item, list the `top` items that co-occur with it."""
    options = parse_call(CompanionOptions, source, arguments)
    return Result(execute_run(COMPANIONS, con, source, options, partial(find_companions, options=options)))


def find_companions(context: MiningContext, options: CompanionOptions) -> RunOutput:
    workspace = context.workspace
    workspace.budget.error_hint = "Raise min_count, exclude very large baskets with where, or raise max_rows."
    with workspace.engine.use_snapshot():
        item_counts, baskets = run_first_pass(context, options)
    items, rules = count_pair_rules(context, item_counts, baskets)
    if options.min_lift:
        select = "SELECT * FROM $rules AS r WHERE $lift >= $min_lift"
        rules = workspace.render_sql(select, rules=rules, lift=build_measure_sql("lift"), min_lift=options.min_lift)
    workspace.progress.set_status("ranking companions")
    top_k_rules = select_top_k_rules(
        workspace, _score_rules(context, rules, options.by), Sql("count"), min(options.top, baskets.max_group_items)
    )
    rows = workspace.render_template(
        "features/companions/decode", rules=top_k_rules, items=items, per=context.get_group_columns("a")
    )
    output = publish_rows(
        context, rows, dict.fromkeys([*COMPANIONS.columns, *options.measures]), statistics=item_counts.source_statistics
    )
    if output.table.rows:
        return output
    note = "No pair of items qualifies."
    if options.by == AFFINITY and workspace.fetch_all("SELECT 1 AS one FROM $rules AS r LIMIT 1", rules=rules):
        note += " by='count' also lists pairs that do not exceed their expected count."
    return output.add_notes(note)


def _score_rules(context: MiningContext, rules: Sql, by: str) -> Sql:
    if by == AFFINITY:
        return context.workspace.render_template("features/companions/affinity", rules=rules)
    return context.workspace.render_sql(
        "SELECT *, CAST($score AS DOUBLE) AS score FROM $rules AS r", score=build_column_sql(by), rules=rules
    )
