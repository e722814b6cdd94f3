"""Deterministic sampling of baskets by hash, independent of row order."""

from dataclasses import replace

from sqlmine.sources.transaction_items import TransactionItems
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Sql, TemplateParameter
from sqlmine.workspace import Workspace


def build_random_key(workspace: Workspace, seed: int, *columns: TemplateParameter) -> Sql:
    """A pseudo-random sort key that is equal on every engine: the hash of "seed:column:column"."""
    text = workspace.engine.quote.quote_text(str(seed))
    for column in columns:
        text = workspace.render_sql("$text || ':' || CAST($column AS TEXT)", text=text, column=column)
    return workspace.render_sql("portable_hash($text)", text=text)


def build_uniform_variate(workspace: Workspace, hash_value: Sql) -> Sql:
    """Map a non-negative hash to [0, 1). Bit 0 is unused, so it remains available for a holdout split."""
    return workspace.render_sql("($hash_value >> 1) % 1000000 / 1e6", hash_value=hash_value)


def sample_by_fraction(workspace: Workspace, source: TransactionItems, fraction: float) -> TransactionItems:
    """A Bernoulli sample of the baskets. It uses the engine's fast native hash, so it differs between engines."""
    variate = build_uniform_variate(workspace, workspace.render_sql("(text_key(tid1) >> 8) & 2147483647"))
    select = "SELECT * FROM $rows AS l WHERE $variate < $fraction"
    return replace(source, select=workspace.render_sql(select, rows=source.select, variate=variate, fraction=fraction))


def sample_by_count(
    workspace: Workspace, source: TransactionItems, basket_count: int, max_length: int
) -> TransactionItems:
    """At most `basket_count` of the baskets with 2 to `max_length` items. The sample is equal on every engine."""
    same_tid = syntax.match_keys("tid", len(source.tid_names), "l", "s")
    same_group = syntax.match_keys("per", len(source.per_names), "l", "s", null_safe=True)
    select = workspace.render_template(
        "mining/sample_baskets",
        rows=source.select,
        basket=source.get_basket_columns(),
        has_tid=source.has_tid,
        same_basket=syntax.build_and([same_tid, same_group]),
        random_key=build_random_key(workspace, 0, *source.get_tid_columns()),
        basket_count=basket_count,
        max_length=max_length,
    )
    return replace(source, select=select)
