"""The first scan of the source: each group's basket count and `min_count`, and each item's row count."""

from dataclasses import dataclass, field

from sqlglot import exp

from sqlmine.errors import InputError
from sqlmine.options import Options
from sqlmine.sources.basket_cache import BasketCache
from sqlmine.sources.transaction_items import TransactionItems, get_group_columns, match_groups
from sqlmine.templates import syntax
from sqlmine.templates.fragments import NULL, Sql, Table
from sqlmine.workspace import Workspace


@dataclass(frozen=True)
class SourceStatistics:
    baskets: int
    groups: int
    items: int
    null_tid_rows: int
    null_item_rows: int
    #: Examples of labels that differ only in letter case.
    case_variants: list[list[str]]
    #: Source rows per basket, so a repeated item counts each time. None in results that version 0.2 saved.
    mean_basket_size: float | None = None
    commonest_items: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ItemCounts:
    transaction_items: TransactionItems
    #: The transaction items, with a column `grp` if there are groups.
    rows: Sql
    groups: Table
    item_counts: Table
    source_statistics: SourceStatistics

    def get_cache(self) -> BasketCache | None:
        """The cache of the transaction items, unless an extension has replaced `rows`."""
        cache = self.transaction_items.cache
        return cache if cache and cache.rows == self.rows else None

    def get_basket_columns(self, table: str | None = None) -> syntax.Expressions:
        return (*_get_group_column(self.transaction_items, table), *self.transaction_items.get_tid_columns(table))

    def build_join_condition(self, key: syntax.Expressions, other: str) -> exp.Expr:
        return syntax.build_and(column.eq(exp.column(column.name, other)) for column in key)

    def get_item_columns(self, table: str) -> syntax.Expressions:
        return (*_get_group_column(self.transaction_items, table), exp.column("item", table))


def count_items(workspace: Workspace, source: TransactionItems, options: Options) -> ItemCounts:
    thresholds = workspace.render_template(
        "mining/groups",
        group_sizes=_select_group_sizes(workspace, source),
        grp=syntax.build_call("row_id") if source.per_names else 1,
        per=get_group_columns(source.per_names),
        n_transactions=options.n_transactions or NULL,
        min_support=options.min_support or 0.0,
        min_count=options.min_count or 1,
    )
    groups = workspace.store_table("groups", thresholds, plan="in_array")
    rows = source.cache.rows if source.cache else source.select
    if source.per_names:
        rows = workspace.materialize_template(
            "mining/grouped_rows",
            tids=source.get_tid_columns("l"),
            transaction_items=rows,
            groups=groups,
            same_group=match_groups(source.per_names, "l", "g"),
        ).name
    item_counts = source.cache.item_counts if source.cache else count_item_rows(workspace, source, rows)
    return ItemCounts(
        source, rows, groups, item_counts, _compute_statistics(workspace, source, options, groups, item_counts)
    )


def _select_group_sizes(workspace: Workspace, source: TransactionItems) -> Sql:
    if source.cache:
        return workspace.render_sql("SELECT per1, observed_baskets FROM $groups AS g", groups=source.cache.groups)
    baskets = workspace.render_sql(
        "SELECT DISTINCT $basket_key FROM $rows AS l WHERE $has_tid",
        basket_key=source.get_basket_columns(),
        rows=source.select,
        has_tid=source.has_tid,
    )
    if source.per_names:
        return workspace.render_template("mining/group_sizes", per=source.get_per_columns(), baskets=baskets)
    if len(source.tid_names) == 1:
        total = workspace.render_sql("SELECT count(DISTINCT tid1) AS n FROM $rows AS l", rows=source.select)
    else:
        total = workspace.render_sql("SELECT count(*) AS n FROM $baskets AS b", baskets=baskets)
    return workspace.render_sql("SELECT 0 AS per1, n AS observed_baskets FROM $total AS t WHERE n > 0", total=total)


def count_item_rows(workspace: Workspace, source: TransactionItems, rows: Sql) -> Table:
    """Rows of (grp, item, occurrences, row_count)."""
    grp = _get_group_column(source, None)
    # NULL if any tid column is NULL.
    tid = source.get_tid_columns()[0] if len(source.tid_names) == 1 else exp.case().when(source.has_tid, "1")
    return workspace.materialize_template(
        "mining/item_counts", transaction_items=rows, grp=grp or 1, item_key=(*grp, Sql("item")), tid=tid
    )


def _get_group_column(source: TransactionItems, table: str | None) -> syntax.Expressions:
    return (exp.column("grp", table),) if source.per_names else ()


def _compute_statistics(
    workspace: Workspace, source: TransactionItems, options: Options, groups: Table, counts: Table
) -> SourceStatistics:
    case_folded_item = workspace.render_sql("lower(item)" if source.item.kind == "text" else "item")
    observed_baskets, items, case_folded_items, null_tids, null_items, rows = workspace.fetch_integers(
        "mining/source_statistics", groups=groups, counts=counts, case_folded_item=case_folded_item
    )
    workspace.budget.source_row_count = max(workspace.budget.source_row_count, rows)
    if options.n_transactions and options.n_transactions < observed_baskets:
        raise InputError(
            f"n_transactions is {options.n_transactions:,}, but the source has {observed_baskets:,} baskets."
        )
    variants = []
    if case_folded_items < items:
        variants = workspace.engine.fetch_all(workspace.render_template("mining/case_variants", counts=counts))
    most_frequent = workspace.engine.fetch_all(workspace.render_template("mining/most_frequent_items", counts=counts))
    basket_count = options.n_transactions or observed_baskets
    return SourceStatistics(
        baskets=basket_count,
        groups=groups.rows,
        items=items,
        null_tid_rows=null_tids,
        null_item_rows=null_items if source.reports_null_items else 0,
        case_variants=[list(pair) for pair in variants],
        mean_basket_size=(rows - null_tids - null_items) / basket_count if basket_count else None,
        commonest_items=[name for (name,) in most_frequent],
    )
