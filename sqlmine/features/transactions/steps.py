"""`Transactions`: a source that is read once, with the work of pass 1 that later calls share."""

import html
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any, Self, Unpack

from sqlmine.execution.run import connect_engine, open_run_workspace
from sqlmine.extensions.context import MiningContext
from sqlmine.extensions.item_mapping import get_mapping_columns, read_item_mapping
from sqlmine.extensions.labels import StoredLabels
from sqlmine.extensions.result_kind import ITEMSETS
from sqlmine.features.docstrings import document_arguments
from sqlmine.features.transactions.profile import compute_profile
from sqlmine.mining.baskets import create_basket_cache
from sqlmine.mining.item_counts import count_items
from sqlmine.options import (
    RUNNING,
    SOURCE,
    Options,
    declare_option,
    validate_column_name,
    validate_source,
)
from sqlmine.options.checks import validate_column_names
from sqlmine.pattern_counting import check_values
from sqlmine.sources.loader import open_transaction_items, take_snapshot
from sqlmine.sources.snapshot import SnapshotSource
from sqlmine.sources.transaction_items import ExtraColumn
from sqlmine.templates.fragments import Sql, Table
from sqlmine.visualization.text import sanitize_text
lazy from sqlmine.features.keywords import Columns, TransactionKeywords


@dataclass(frozen=True)
class TransactionOptions(Options):
    call_name = "Transactions"
    accepted_arguments = (SOURCE, RUNNING, "customer", "value", "labels")
    common_arguments = ("tid", "item", "where", "customer", "labels")

    time: str | None = declare_option(
        SOURCE, validate_column_name, "The date, timestamp or number of the visit: a column or a SQL expression."
    )
    columns: tuple[str, ...] = declare_option(
        SOURCE, validate_column_names, "Additional columns to keep, for a later where, per or attributes.", ()
    )

    def apply_defaults(self) -> Self:
        """With no `tid`, a basket is a customer's rows at one time."""
        return replace(self, tid=(self.customer, self.time)) if self.customer and self.time and not self.tid else self

    def get_extra_columns(self) -> list[ExtraColumn]:
        extras = [
            ExtraColumn("customer", self.customer or ""),
            ExtraColumn("time", self.time or "", "typed"),
            ExtraColumn("value", self.value or "", "expression", of_item=True),
        ]
        return [extra for extra in extras if extra.text]


class Transactions(SnapshotSource):
    """A source for every call, held in temp tables until `close()`. Later changes to the original are not seen."""

    @document_arguments(TransactionOptions)
    def __init__(
        self, source: object, con: object = None, columns: Columns = (), **arguments: Unpack[TransactionKeywords]
    ) -> None:
        """Read `source` once. Calls on the result inherit `con` and these arguments."""
        options = TransactionOptions.parse_arguments({"columns": columns, **arguments})
        engine = connect_engine(con, validate_source("source", source), options)
        with ExitStack() as cleanup, open_run_workspace(engine, options) as (workspace, retained_tables):
            context = MiningContext(workspace, ITEMSETS, options, ())
            extras = [*options.get_extra_columns(), *get_mapping_columns(context, "labels")]
            self._snapshot = snapshot = take_snapshot(workspace, source, options, extras, options.columns)
            if snapshot.reader is not workspace:
                cleanup.callback(snapshot.reader.engine.release_connection)
            self._arguments = {
                name: getattr(options, name)
                for name in options.get_changed_arguments()
                if name not in ("where", "columns", "compute")
            }
            names, customer_count = self._read_extra_columns(context, extras)
            with engine.use_mining_settings():
                engine.run_interruptibly(lambda: self._encode_baskets(context, names, customer_count))
            # A registered view or function must not outlive this call, unless the transaction items are in it.
            assert snapshot.transaction_items
            retained_tables += [
                Table(Sql(name), 0)
                for name in workspace.get_table_names()
                if not name.endswith(("_view", "_function")) or name in snapshot.transaction_items.select
            ]
            self._cleanup = cleanup.pop_all()

    def _read_extra_columns(self, context: MiningContext, extras: list[ExtraColumn]) -> tuple[Table | None, int | None]:
        """Validate `value`, store the labels, and count the customers."""
        workspace, options, snapshot = context.workspace, context.options, self._snapshot
        names = customer_count = None
        with workspace.open_scope() as retained_tables:
            rows, _ = open_transaction_items(workspace, self, options, extras)
            if options.value:
                check_values(workspace, rows)
            if not isinstance(options.labels, bool | None):
                names, origin = read_item_mapping(context, rows, "labels", "name", "names")
                retained_tables.append(names)
                snapshot.rows = replace(snapshot.rows, origin=snapshot.rows.origin + origin)
                column = options.labels if "labels" in rows.extras else None
                self._arguments = {**self._arguments, "labels": StoredLabels(names, column)}
            if options.customer:
                select = "SELECT count(DISTINCT customer) FROM $rows AS l WHERE $has_tid"
                (customer_count,) = workspace.fetch_one(select, rows=rows.select, has_tid=rows.has_tid)
        return names, customer_count

    def _encode_baskets(self, context: MiningContext, names: Table | None, customer_count: int | None) -> None:
        """Run pass 1 with no threshold, for the basket cache and the summary."""
        workspace, where, transaction_items = context.workspace, context.options.where, self._snapshot.transaction_items
        assert transaction_items
        item_counts = count_items(workspace, transaction_items, context.options)
        cache, length_counts = create_basket_cache(workspace, item_counts)
        transaction_items.attach_cache(cache)
        self._basket_count = item_counts.source_statistics.baskets
        self._summary_lines = [
            *compute_profile(
                workspace, item_counts.source_statistics, cache.items, length_counts, names, customer_count
            ),
            *([f"Rows where {where}."] if where else []),
            *self._snapshot.rows.origin.notes,
        ]

    @property
    def con(self) -> Any:
        """The connection that owns the tables, and the results of calls on them."""
        return self._snapshot.workspace.engine.con

    @property
    def summary(self) -> str:
        """The basket count, the item count, the basket sizes and the most frequent items."""
        return "\n".join(map(sanitize_text, self._summary_lines))

    def __len__(self) -> int:
        return self._basket_count

    def close(self) -> None:
        """Drop the temp tables. Results remain open."""
        if not self._snapshot.is_closed:
            self._snapshot.workspace.close()
            self._cleanup.close()
            self._snapshot.is_closed = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return "<closed Transactions>" if self._snapshot.is_closed else self.summary

    def _repr_html_(self) -> str:
        # These classes stop MathJax from parsing $ in an item.
        return f'<pre class="tex2jax_ignore mathjax_ignore">{html.escape(repr(self))}</pre>'
