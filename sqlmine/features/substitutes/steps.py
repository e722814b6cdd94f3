"""`substitutes`: pairs of items that share customers, but not baskets.

Of n customers, the fractions a and b bought each item, and o bought both. d is a customer's number of distinct items.

    f = (1 - a) * (1 - b)
    v = n * sum(d * (d - 1)) / sum(d)^2 - 1
    e = n * a * b * (1 + f * v)
    z = sqrt(2 * (o * ln(o / e) - o + e) / f)

`expected_count` is the sum over customers of `n_a * n_b * sum(s * (s - 1)) / sum(s)^2`, where n_a and n_b count the
customer's baskets with each item, and s is the size of each of the customer's baskets.

With k = max(top, 10), each item's best 10 * k pairs by z get a `count`. The best 2 * k of those, by a score with an
estimated `expected_count`, get the exact value and are ranked.
"""

from dataclasses import dataclass, replace
from functools import partial
from math import ceil, log, sqrt
from typing import Unpack

from sqlmine.execution.inheritance import parse_call
from sqlmine.execution.publishing import RunOutput, publish_rows
from sqlmine.execution.run import execute_run
from sqlmine.extensions.context import MiningContext
from sqlmine.extensions.result_kind import ResultKind
from sqlmine.features.basket_views import get_basket_parameters
from sqlmine.features.companions.pairs import count_pair_rules, run_first_pass, select_top_k_rules
from sqlmine.features.docstrings import document_arguments
from sqlmine.mining import SourceStatistics, count_items
from sqlmine.options import (
    RUNNING,
    SELECTION,
    SOURCE,
    THRESHOLDS,
    Conflicts,
    Options,
    declare_option,
    validate_column_name,
    validate_positive_integer,
)
from sqlmine.pattern_counting import count_patterns
from sqlmine.results.result import Result
from sqlmine.sources.transaction_items import ExtraColumn, TransactionItems
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Sql, Table
from sqlmine.workspace import Workspace
lazy from sqlmine.features.keywords import SubstituteKeywords

SUBSTITUTES = ResultKind(
    "substitutes",
    noun="substitute",
    columns=("item", "substitute", "rank", "customers", "count", "expected_count", "score"),
    order={"item": "ASC", "rank": "ASC"},
    item_columns=("item", "substitute"),
)
_DEFAULT_TOP = 10
_MIN_DEFAULT_CUSTOMERS = 5
# The default `min_customers` rises with the data, so that at most this many pairs can reach it.
_MAX_FREQUENT_PAIRS = 50_000_000
# Per result row: the candidates that get a `count`, and those of them that also get an `expected_count`.
_CANDIDATES_PER_ROW, _SHORTLISTED_PER_ROW = 10, 2


@dataclass(frozen=True)
class SubstituteOptions(Options):
    call_name = "substitutes"
    accepted_arguments = (SOURCE, RUNNING, "labels", "excludes", "only", "cross_category", "same_category")
    excluded_arguments = ("n_transactions", "attributes", "bins")
    common_arguments = ("tid", "item", "customer", "top", "labels")

    customer: str | None = declare_option(SOURCE, validate_column_name, "The column that identifies the customer.")
    min_customers: int | None = declare_option(
        THRESHOLDS,
        validate_positive_integer,
        f"Minimum number of customers who bought both items. Default: {_MIN_DEFAULT_CUSTOMERS}, or more on large data.",
    )
    top: int = declare_option(
        SELECTION, validate_positive_integer, "Maximum number of substitutes per item.", _DEFAULT_TOP
    )

    def get_conflicts(self) -> Conflicts:
        message = "substitutes needs customer: the column that identifies the customer."
        return [(not self.customer, message), *super().get_conflicts()]


@document_arguments(SubstituteOptions)
def substitutes(source: object, con: object = None, **arguments: Unpack[SubstituteKeywords]) -> Result:
    """For every item, list the `top` items that the same customers buy, but seldom in the same basket."""
    options = parse_call(SubstituteOptions, source, arguments)
    extras = [ExtraColumn("customer", str(options.customer))]
    return Result(execute_run(SUBSTITUTES, con, source, options, partial(find_substitutes, options=options), extras))


def find_substitutes(context: MiningContext, options: SubstituteOptions) -> RunOutput:
    workspace = context.workspace
    workspace.budget.error_hint = "Raise min_customers, exclude very large customers with where, or raise max_rows."
    with workspace.engine.use_snapshot():
        purchases = _store_purchases(workspace, context.transaction_items)
        statistics, anonymous_row_count = _compute_statistics(workspace, context.transaction_items)
    histories = workspace.materialize_template("features/substitutes/histories", purchases=purchases)
    totals = workspace.materialize_template("features/substitutes/totals", histories=histories)
    (pair_count,) = workspace.fetch_one("SELECT coalesce(pair_count, 0) FROM $totals AS t", totals=totals)
    min_customers = options.min_customers or max(_MIN_DEFAULT_CUSTOMERS, ceil(pair_count / _MAX_FREQUENT_PAIRS))

    # Passes 1 and 2 have one transaction per customer.
    customer_context = context.replace_transaction_items(_view_as_transactions(context, histories, "customer"))
    items, pairs = count_pair_rules(context, *run_first_pass(customer_context, Options(min_count=min_customers)))
    # A smaller `top` gives a prefix of the default lists.
    list_length = min(max(options.top, _DEFAULT_TOP), items.rows)
    # The best of m unrelated items seldom exceeds sqrt(2 ln m) standard deviations.
    min_z = sqrt(2 * log(max(items.rows, 2)))
    scored = workspace.render_template("features/substitutes/customer_excess", pairs=pairs, totals=totals, min_z=min_z)
    candidates = select_top_k_rules(workspace, scored, Sql("count"), list_length * _CANDIDATES_PER_ROW)
    workspace.progress.set_status("counting shared baskets")
    encoded = workspace.materialize_template("features/substitutes/encoded_histories", histories=histories, items=items)
    workspace.drop_tables(histories)
    estimated = workspace.render_template(
        "features/substitutes/estimated_counts",
        candidates=candidates,
        basket_counts=_count_shared_baskets(context, purchases, candidates, items),
        histories=encoded,
    )
    shortlist = _rank_pairs(workspace, estimated, list_length * _SHORTLISTED_PER_ROW)
    workspace.drop_tables(purchases, candidates)
    workspace.progress.set_status("ranking substitutes")
    ranked = _rank_pairs(workspace, _add_expected_counts(workspace, shortlist, encoded), min(options.top, items.rows))

    rows = workspace.render_template("features/substitutes/decode", pairs=ranked, items=items)
    output = publish_rows(context, rows, statistics=statistics)
    if anonymous_row_count:
        output = output.add_notes(f"Left out: {anonymous_row_count:,} rows with no customer.")
    if not options.min_customers:
        output = output.add_notes(f"Thresholds: min_customers={min_customers} (the default for this data).")
    return output if output.table.rows else output.add_notes("No pair of items qualifies.")


def _compute_statistics(workspace: Workspace, transaction_items: TransactionItems) -> tuple[SourceStatistics, int]:
    """Return the statistics with `customer` as part of the basket key, and the number of rows with no customer."""
    tid_names, rows = (*transaction_items.tid_names, "customer"), transaction_items.select
    template = "SELECT *, $customer FROM $rows AS l WHERE customer IS NOT NULL"
    customer = workspace.add_alias(Sql("customer"), f"tid{len(tid_names)}")
    select = workspace.render_sql(template, customer=customer, rows=rows)
    item_counts = count_items(workspace, replace(transaction_items, select=select, tid_names=tid_names), Options())
    (row_count,) = workspace.fetch_one("SELECT count(*) - count(customer) FROM $rows AS l", rows=rows)
    return item_counts.source_statistics, row_count


def _store_purchases(workspace: Workspace, transaction_items: TransactionItems) -> Table:
    materialize = partial(workspace.materialize_template, **get_basket_parameters(transaction_items))
    baskets = materialize("features/substitutes/baskets")
    same_tid = syntax.match_keys("tid", len(transaction_items.tid_names), "l", "b")
    return materialize("features/substitutes/purchases", baskets=baskets, same_tid=same_tid)


def _view_as_transactions(context: MiningContext, rows: Table, key: str) -> TransactionItems:
    select = context.workspace.render_sql("SELECT $key AS tid1, item FROM $rows AS r", key=Sql(key), rows=rows)
    return TransactionItems(select, context.item, tid_names=(key,), per_names=())


def _count_shared_baskets(context: MiningContext, purchases: Table, candidates: Table, items: Table) -> Sql:
    """Rows of (i1, i2, basket_count) with i1 < i2."""
    workspace = context.workspace
    select = workspace.render_template(
        "features/substitutes/patterns", pairs=_select_unordered_pairs(workspace, candidates), items=items
    )
    patterns = workspace.store_table("patterns", select, numbered=True)
    counts = count_patterns(workspace, _view_as_transactions(context, purchases, "basket"), patterns)
    template = "SELECT i1, i2, c.count AS basket_count FROM $patterns AS p JOIN $counts AS c ON c.pattern = p.rowid"
    return workspace.render_sql(template, patterns=patterns, counts=counts)


def _add_expected_counts(workspace: Workspace, shortlist: Table, histories: Table) -> Sql:
    pairs = workspace.store_table("unordered_pairs", _select_unordered_pairs(workspace, shortlist))
    select = workspace.render_template("features/substitutes/expected_counts", pairs=pairs, histories=histories)
    expected_counts = workspace.store_table("expected_counts", select, plan="as_written")
    return workspace.render_template("features/substitutes/exact_counts", pairs=shortlist, counts=expected_counts)


def _select_unordered_pairs(workspace: Workspace, pairs: Table) -> Sql:
    return workspace.render_template("features/substitutes/unordered_pairs", pairs=pairs)


def _rank_pairs(workspace: Workspace, pairs: Sql, top: int) -> Table:
    scored = workspace.render_template("features/substitutes/scores", pairs=pairs)
    return select_top_k_rules(workspace, scored, Sql("count, z, basket_count, expected_count"), top)
