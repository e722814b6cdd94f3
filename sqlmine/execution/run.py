"""The life cycle of a run: connect, read the source, call the feature's run function, and build the result."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from sqlmine import backends
from sqlmine.backends import Engine
from sqlmine.errors import InputError, SqlmineError
from sqlmine.execution import patterns, search
from sqlmine.execution.description import Description
from sqlmine.execution.lineage import Lineage, hash_path
from sqlmine.execution.publishing import RunOutput, has_labels, publish_patterns
from sqlmine.execution.result_table import ResultTable
from sqlmine.extensions.context import InputTransactions, MiningContext
from sqlmine.extensions.labels import Labels
from sqlmine.extensions.registry import create_extensions
from sqlmine.extensions.result_kind import ResultKind
from sqlmine.mining import SourceStatistics, count_items
from sqlmine.options import Options, validate_connection, validate_source
from sqlmine.sources.loader import open_transaction_items
from sqlmine.sources.snapshot import get_snapshot
from sqlmine.sources.source_table import Origin
from sqlmine.sources.transaction_items import ExtraColumn, TransactionItems
from sqlmine.templates.fragments import Sql, Table
from sqlmine.workspace import Workspace
from sqlmine.workspace.progress import show_progress

#: The part of a run that is specific to one call. It returns the published rows.
type RunFunction = Callable[[MiningContext], RunOutput]


@dataclass(frozen=True)
class RunInput:
    """The opened source of a run, with its origin and resolved options."""

    context: MiningContext
    origin: Origin = field(default_factory=Origin)
    #: The options to record, including those that reading resolved.
    parameters: dict[str, Any] = field(default_factory=dict)
    source: object = None
    #: Stored transaction items that replace a source that can be read only once.
    retained_transaction_items: TransactionItems | None = None


def connect_engine(con: object, source: object, options: Options, read_only: bool = False) -> Engine:
    """`con` may be an `Engine`: the CLI connects before the run, to validate the output table."""
    if isinstance(con, Engine):
        return con
    if snapshot := get_snapshot(source):
        if con is not None and con is not backends.get_source_engine(snapshot.workspace.engine).con:
            raise InputError("Transactions have their own connection. Leave con out.")
        return snapshot.workspace.engine.share_connection()
    return backends.connect(validate_connection("con", con), source, options.memory_limit, read_only, options.compute)


def execute_run(
    kind: ResultKind,
    con: object,
    source: object,
    options: Options,
    work: RunFunction,
    extras: Sequence[ExtraColumn] = (),
) -> ResultTable:
    """`extras` are additional columns of the source that `work` needs."""
    engine = connect_engine(con, source, options)
    return execute_on_engine(engine, kind, options, partial(read_source, source=source, extras=extras), work)


def find_patterns(context: MiningContext) -> RunOutput:
    """The run function of `frequent_itemsets` and `association_rules`."""
    context, rows = mine_patterns(context)
    return publish_patterns(context, context, rows)


def mine_patterns(context: MiningContext) -> tuple[MiningContext, Sql]:
    """Return the context after mining, and the filtered and ranked itemsets or rules."""
    patterns.resolve_ranking(context)  # Validates `by` before mining starts.
    context, rows = search.find_rows(context)
    return context, patterns.select_result_rows(context, rows)


@contextmanager
def open_workspace(engine: Engine, **settings: Any) -> Iterator[tuple[Workspace, list[Table]]]:
    """Yield a workspace and a list of the tables to retain. On error, drop all tables and release the engine."""
    workspace = Workspace(engine, **settings)
    try:
        with engine.open_session(), workspace.open_scope() as retained_tables:
            yield workspace, retained_tables
    except BaseException:
        # KeyboardInterrupt may be raised during the commit, after the scope has retained its tables.
        with suppress(SqlmineError), engine.open_session():
            workspace.drop_tables_except(set())
        engine.release_connection()
        raise


@contextmanager
def open_run_workspace(engine: Engine, options: Options) -> Iterator[tuple[Workspace, list[Table]]]:
    """`open_workspace` with the limits and the progress line of `options`."""
    if options.compiled and not engine.supports_functions:
        engine.release_connection()
        raise InputError("compiled=True needs DuckDB. Omit it, or pass compute='local' to mine in a private DuckDB.")
    compiled = options.compiled if options.algorithm == "hybrid" else False
    with (
        show_progress(options.progress) as progress,
        open_workspace(engine, max_rows=options.max_rows, progress=progress, compiled=compiled) as opened,
    ):
        opened[0].budget.argument_names = options.get_accepted_arguments().keys()
        yield opened


def execute_on_engine(
    engine: Engine,
    kind: ResultKind,
    options: Options,
    open_input: Callable[[MiningContext], RunInput],
    work: RunFunction,
    parent: ResultTable | None = None,
) -> ResultTable:
    """Call `open_input` and then `work` in a new workspace, and retain the tables that the result needs."""
    with open_run_workspace(engine, options) as (workspace, retained_tables):
        start_time = time.perf_counter()
        run_input = open_input(MiningContext(workspace, kind, options, create_extensions(options)))
        output = _compute_output(run_input.context, work, parent.description.statistics if parent else None)
        output = _label_commonest_items(run_input.context, output)
        seconds = time.perf_counter() - start_time
        if not parent and (note := backends.format_compute_note(engine, seconds)):
            output = output.add_notes(note)
        retained_tables += [output.table, *output.retained_tables.values()]
        if run_input.retained_transaction_items:
            retained_tables.append(Table(run_input.retained_transaction_items.select, 0))
        return _build_result(run_input, output, seconds, parent)


def read_source(
    context: MiningContext, source: object, extras: Sequence[ExtraColumn] = (), **arguments: Any
) -> RunInput:
    """`arguments` override options of the same name."""
    extras = [*extras, *(column for traits in context.traits for column in traits.extra_columns)]
    is_reread = context.options.rereads_source or any(traits.rereads_source for traits in context.traits)
    options = replace(context.options, **arguments)
    original, origin = open_transaction_items(
        context.workspace, validate_source("source", source), options, extras, is_reread
    )
    if snapshot := get_snapshot(source):
        options = snapshot.resolve_options(options)
        options = replace(options, where=snapshot.combine_where(options.where))
    parameters = replace(options, bins=dict(original.bins) or None).get_parameters()
    transaction_items = original
    for extension in context.extensions:
        transaction_items, extension_origin = extension.extend_input(context, transaction_items)
        origin += extension_origin
    retained_items = None
    if isinstance(source, Iterator):
        source = None
        transaction_items = retained_items = store_transaction_items(context.workspace, transaction_items)
    context = replace(context, input_transactions=InputTransactions(original, transaction_items))
    return RunInput(context, origin, parameters, source, retained_items)


def store_transaction_items(workspace: Workspace, transaction_items: TransactionItems) -> TransactionItems:
    if transaction_items.select in workspace.get_table_names():
        return transaction_items
    return replace(transaction_items, select=workspace.store_table("transaction_items", transaction_items.select).name)


def _compute_output(context: MiningContext, work: RunFunction, parent_statistics: SourceStatistics | None) -> RunOutput:
    workspace = context.workspace
    if context.options.constraint_items:
        context.predicates.check_items()
    with workspace.engine.use_mining_settings():
        output = workspace.engine.run_interruptibly(lambda: work(context))
        # Reuse the statistics of pass 1, unless it did not run or it counted derived transaction items.
        if not context.input_transactions or (
            output.statistics and not output.has_derived_statistics and context.options.taxonomy is None
        ):
            return output
        with workspace.open_scope():
            options = Options(n_transactions=context.options.n_transactions)
            source_statistics = count_items(workspace, context.source_items, options).source_statistics
    statistics = replace(
        output.statistics or parent_statistics or source_statistics,
        mean_basket_size=source_statistics.mean_basket_size,
        commonest_items=source_statistics.commonest_items,
    )
    return replace(output, statistics=statistics)


def _label_commonest_items(context: MiningContext, output: RunOutput) -> RunOutput:
    # A run that reads no transactions inherits statistics that are already labelled.
    if not (context.input_transactions and output.statistics):
        return output
    names = output.statistics.commonest_items
    for labels in context.get_extensions(Labels):
        names = labels.fetch_names(context.workspace, names)
    return replace(output, statistics=replace(output.statistics, commonest_items=names))


def _build_result(run_input: RunInput, output: RunOutput, seconds: float, parent: ResultTable | None) -> ResultTable:
    assert output.statistics
    context, options, origin = run_input.context, run_input.context.options, run_input.origin
    lineage = Lineage(origin.tables, origin.files, tuple(map(hash_path, origin.files)))
    if parent:
        lineage |= parent.lineage | Lineage(parent.loaded_from)
    notes = [*dict.fromkeys(origin.notes), *output.notes]
    if thresholds := options.format_thresholds():
        notes.insert(0, f"Thresholds: {', '.join(thresholds)}.")
    description = Description(
        context.kind.name,
        output.group_names,
        [[name, direction] for name, direction in output.order.items()],
        output.statistics,
        options.get_parameters() | run_input.parameters,
        output.passes,
        output.rules_checked,
        seconds,
        notes,
        has_taxonomy=options.taxonomy is not None,
        has_labels=has_labels(context),
        source=origin.name,
        source_tables=[list(name) for name in lineage.tables],
        source_path_hashes=list(lineage.path_hashes),
        details=output.details,
    )
    return ResultTable(
        context.workspace,
        output.table,
        description,
        run_input.source,
        lineage.files,
        options,
        output.retained_tables,
        run_input.retained_transaction_items,
    )
