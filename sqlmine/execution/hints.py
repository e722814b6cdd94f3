"""Suggests thresholds that would make an empty result non-empty."""

from contextlib import suppress
from dataclasses import replace
from decimal import ROUND_DOWN, Context

from sqlmine.errors import LimitError
from sqlmine.execution import patterns, search
from sqlmine.extensions.context import MiningContext
from sqlmine.extensions.top import TopKRound
from sqlmine.measures import build_measure_sql
from sqlmine.options import ALGORITHM


def build_empty_result_hints(context: MiningContext) -> list[str]:
    if context.input_transactions and not context.mined.statistics.items:
        return ["The source has no items" + (" that pass where." if context.options.where else ".")]
    hints: list[str] = []
    with suppress(LimitError):
        if filter_names := _get_failed_filters(context):
            return [f"Some {context.kind.plural} meet the thresholds, but none passes {' and '.join(filter_names)}."]
        if context.kind.has_measures:
            hints += _suggest_confidence_or_lift(context)
        if context.input_transactions and context.options.has_threshold and not context.options.has_correction:
            hints += _suggest_support(context)
            if context.kind.has_measures and not hints:
                relaxed_context = context.create_variant(min_confidence=0.0, max_consequent=1)
                hints += [f"With a lower min_confidence, {hint}" for hint in _suggest_support(relaxed_context)]
    return hints or ["No threshold near the current values finds any rows; check the other arguments."]


def _get_failed_filters(context: MiningContext) -> list[str]:
    """Return the names of the row filter arguments, if there are candidates and the filters dropped them all."""
    names = context.get_argument_names(
        extension
        for extension, traits in zip(context.extensions, context.traits, strict=True)
        if traits.filters_rows and traits.precedes_top
    )
    if not names:
        return []
    _, rows = patterns.generate_candidates(context)
    return names if context.workspace.fetch_all("SELECT 1 AS one FROM $rows AS r LIMIT 1", rows=rows) else []


def _suggest_confidence_or_lift(context: MiningContext) -> list[str]:
    """An itemset's maximum confidence has a one-item consequent, so `max_consequent=1` suffices."""
    options = context.options
    relaxed_context = context.create_variant(min_confidence=0.0, min_lift=None, max_consequent=1)
    select = context.workspace.render_template(
        "execution/max_rule_measures",
        confidence=build_measure_sql("confidence"),
        lift=build_measure_sql("lift"),
        min_confidence=options.min_confidence,
        rules=patterns.generate_candidates(relaxed_context)[1],
    )
    confidence, lift = context.workspace.engine.fetch_one(select)
    if confidence is None:
        return []
    if lift is None:
        return [f"min_confidence={_format_threshold(confidence)} would find some."]
    return [f"min_lift={_format_threshold(lift)} would find some."] if lift < (options.min_lift or 0) else []


def _suggest_support(context: MiningContext) -> list[str]:
    """Suggest the maximum count among the rows that satisfy the other options, found by one top-k round."""
    min_length = context.options.effective_min_length
    probe_context = context.create_variant(
        [extension for extension in context.extensions if extension.get_traits(context).needs_all_frequent],
        min_length=min_length,
        max_length=1 if min_length == 1 else context.options.max_length,
        top=1,
    )
    probe_context = replace(
        probe_context, options=probe_context.options.reset_arguments("min_support", "min_count", "by", ALGORITHM)
    )
    _, rows = search.mine_rows(probe_context, TopKRound(probe_context))
    top_rows = context.workspace.fetch_all("SELECT count, n FROM $rows AS r ORDER BY count DESC LIMIT 1", rows=rows)
    return [f"min_count={count} (min_support={_format_threshold(count / n)}) would find some." for count, n in top_rows]


def _format_threshold(value: float) -> str:
    """Round down to 3 significant digits, so that `value` meets the suggested threshold."""
    return f"{Context(prec=3, rounding=ROUND_DOWN).create_decimal(repr(value)).normalize():f}"
