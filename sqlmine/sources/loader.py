"""Selects the reader for a source, and loads its rows into the mining engine."""

import os
import tempfile
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from sqlmine.backends import get_source_engine, owns_source
from sqlmine.backends.local import use_local_engine
from sqlmine.backends.wrappers import compile_ibis_table
from sqlmine.errors import InputError
from sqlmine.options import Options
from sqlmine.sources import database, expressions, files, objects
from sqlmine.sources.attributes import add_attributes
from sqlmine.sources.layouts import LayoutReader
from sqlmine.sources.snapshot import Snapshot, SnapshotSource, get_snapshot
from sqlmine.sources.source_table import Origin, SourceTable
from sqlmine.sources.transaction_items import ExtraColumn, TransactionItems
from sqlmine.sources.validation import check_item_cells
from sqlmine.templates.fragments import Sql
from sqlmine.workspace import Workspace
lazy from sqlmine.sources.streaming import copy_source


def open_transaction_items(
    workspace: Workspace, source: object, options: Options, extras: Sequence[ExtraColumn] = (), reread: bool = False
) -> tuple[TransactionItems, Origin]:
    """Open `source` as (tid, item) rows that are stable across scans during the run.

    `reread` forces a copy, for rows that are scanned again outside the engine's snapshot.
    """
    if snapshot := get_snapshot(source):
        return _read_snapshot(workspace, snapshot, options, extras)
    with _open_source(workspace, source, options) as (reader, rows):
        existing_tables = workspace.get_table_names()
        layout_reader = _create_layout_reader(workspace, reader, rows, options, extras)
        streamed_tables = workspace.get_table_names() - existing_tables
        # The local copy of a warehouse's rows is private, so it cannot change.
        is_stable = bool(streamed_tables) or (rows.rereadable and workspace.engine.rereads_tables and not reread)
        items = _store_items(workspace, layout_reader, is_stable, streamed_tables)
        check_item_cells(workspace, items, options)
        return add_attributes(workspace, items), layout_reader.rows.origin


def take_snapshot(
    workspace: Workspace, source: object, options: Options, extras: Sequence[ExtraColumn], columns: Sequence[str]
) -> Snapshot:
    """Store the rows of `source` that pass `where`, with the columns that `options`, `extras` and `columns` name."""
    if isinstance(source, SnapshotSource):
        raise InputError("The source is a Transactions object already. Pass it to a call, which also takes where=.")
    with _open_source(workspace, source, options) as (reader, rows):
        rows = replace(rows, reserved=[rows.require_column(name, "columns") for name in columns])
        existing_tables = workspace.get_table_names()
        layout_reader = _create_layout_reader(workspace, reader, rows, options, extras)
        reader, rows, streamed_tables = (
            layout_reader.workspace,
            layout_reader.rows,
            workspace.get_table_names() - existing_tables,
        )
        layout_reader.build_items()
        aliases = {e.name: f"sqlmine_stored_{e.name}" for e in layout_reader.extras if e.form == "expression"}
        table = reader.store_table("snapshot", layout_reader.select_snapshot(aliases))
        workspace.drop_tables_except(workspace.get_table_names() - streamed_tables)
        stored_rows = replace(
            rows,
            from_clause=Sql(f"{table.name} AS source"),
            reserved=[*rows.reserved, *layout_reader.extra_columns.values(), *layout_reader.attributes],
            stored=layout_reader.list_required_columns(),
        )
        expression_columns = {(e.name, e.text): aliases[e.name] for e in extras if e.name in aliases}
        snapshot = Snapshot(workspace, reader, stored_rows, options, layout_reader.layout, expression_columns)
        items, _ = _read_snapshot(workspace, snapshot, options, (), checks_cells=True)
        snapshot.transaction_items = items
        if reader is not workspace:
            reader.engine.share_connection()  # The caller releases it.
        return snapshot


def _read_snapshot(
    workspace: Workspace,
    snapshot: Snapshot,
    options: Options,
    extras: Sequence[ExtraColumn],
    checks_cells: bool = False,
) -> tuple[TransactionItems, Origin]:
    options, extras = snapshot.resolve_extras(snapshot.resolve_options(options), extras)
    shared = snapshot.transaction_items
    if snapshot.workspace.engine.con is not workspace.engine.con or not snapshot.has_same_baskets(options, extras):
        shared = None
    if shared and shared.extras.keys() == {extra.name for extra in extras}:
        return shared, snapshot.rows.origin
    is_local = snapshot.reader.engine.con is workspace.engine.con
    reader = workspace if is_local else Workspace(snapshot.reader.engine)
    with nullcontext() if is_local else reader.engine.open_session():
        snapshot.check_columns(options, extras)
        options, extras = expressions.resolve_arguments(reader, snapshot.rows, options, extras)
        rows = _add_expression_origin(reader, snapshot.rows, options, extras)
        layout_reader = LayoutReader(rows, replace(options, layout=snapshot.layout), extras, reader)
        items = _store_items(workspace, layout_reader, is_stable=True)
    if checks_cells:
        check_item_cells(workspace, items, options)
    items = add_attributes(workspace, items)
    items.attach_cache(shared.cache if shared else None)
    return items, rows.origin


def _create_layout_reader(
    workspace: Workspace, reader: Workspace, rows: SourceTable, options: Options, extras: Sequence[ExtraColumn]
) -> LayoutReader:
    """Rows of a warehouse are copied into `workspace` first."""
    options, extras = expressions.resolve_arguments(reader, rows, options, extras)
    rows = _add_expression_origin(reader, rows, options, extras)
    if _is_warehouse(workspace, reader):
        return LayoutReader(*copy_source(workspace, reader.engine, rows, options, extras), workspace)
    return LayoutReader(rows, options, extras, reader)


def _add_expression_origin(
    reader: Workspace, rows: SourceTable, options: Options, extras: Sequence[ExtraColumn]
) -> SourceTable:
    """Add the tables and files that the user's expressions read."""
    texts = [*filter(None, [options.where]), *(extra.text for extra in extras if extra.form == "expression")]
    if not expressions.may_read_tables(reader, texts):
        return rows
    cells = [reader.engine.quote.parse_expression(text, "where") for text in texts]
    select = reader.render_sql("SELECT $cells FROM $rows", cells=cells, rows=rows.from_clause)
    return replace(rows, origin=rows.origin + database.get_query_origin(reader, select))


def _store_items(
    workspace: Workspace, layout_reader: LayoutReader, is_stable: bool, consumed_tables: Set[str] = frozenset()
) -> TransactionItems:
    """Copy the transaction items into `workspace`, unless they are a projection of its rows and those are stable."""
    items, is_projection = layout_reader.build_items()
    if not (is_projection and is_stable and layout_reader.workspace is workspace):
        items = replace(items, select=_copy_rows(workspace, layout_reader.workspace, items.select))
        workspace.drop_tables_except(workspace.get_table_names() - consumed_tables)
    return items.resolve_types(workspace.engine)


def open_table(workspace: Workspace, source: object, options: Options) -> SourceTable:
    """Open a plain table with a header, such as a taxonomy."""
    table_options = Options(layout="categorical", encoding=options.encoding)
    with _open_source(workspace, source, table_options) as (reader, rows):
        if _is_warehouse(workspace, reader):
            rows, reader = copy_source(workspace, reader.engine, rows, table_options, ())[0], workspace
        renamed = [
            reader.add_alias(reader.engine.quote.quote_name(c.name), f"c{n}") for n, c in enumerate(rows.columns)
        ]
        select = reader.render_sql("SELECT $renamed FROM $rows", renamed=renamed, rows=Sql(rows.from_clause))
        reader.engine.check_values(select)
        name = _copy_rows(workspace, reader, select)
        return SourceTable(name, workspace.engine.get_columns(name), rows.labels, rows.origin)


@contextmanager
def _open_source(workspace: Workspace, source: object, options: Options) -> Iterator[tuple[Workspace, SourceTable]]:
    """Yield the workspace whose engine can read `source`, and its rows."""
    is_owned = owns_source(get_source_engine(workspace.engine), source)
    if is_owned or isinstance(source, str):
        with _open_source_workspace(workspace) as reader:
            unwrapped = compile_ibis_table(source)
            if not isinstance(unwrapped, str):
                if reader.engine.reads_local_files:  # A DuckDB relation.
                    yield reader, objects.read_object(reader, unwrapped, options)
                else:
                    yield reader, database.read_native_frame(reader, unwrapped)
                return
            if is_owned or database.is_table_or_query(reader, unwrapped, files.looks_like_path(unwrapped)):
                yield reader, database.read_table_or_query(reader, unwrapped)
                return
    with use_local_engine(workspace.engine, options.memory_limit) as engine:
        reader = workspace if engine is workspace.engine else Workspace(engine)
        if isinstance(source, str | os.PathLike):
            with (
                engine.open_session(),
                tempfile.TemporaryDirectory(prefix="sqlmine-") as temp_directory,
                files.translate_errors(source, options),
            ):
                yield reader, files.read_files(reader, os.fspath(source), options, Path(temp_directory))
        else:
            yield reader, objects.read_object(reader, source, options)


@contextmanager
def _open_source_workspace(workspace: Workspace) -> Iterator[Workspace]:
    """Yield a workspace on the engine that holds the user's tables."""
    if (engine := get_source_engine(workspace.engine)) is workspace.engine:
        yield workspace
        return
    reader = Workspace(engine)
    with engine.open_session(), reader.open_scope():
        yield reader


def _is_warehouse(workspace: Workspace, reader: Workspace) -> bool:
    return reader is not workspace and reader.engine is get_source_engine(workspace.engine)


def _copy_rows(workspace: Workspace, reader: Workspace, select: Sql) -> Sql:
    if reader is workspace:
        return workspace.store_table("transaction_items", select).name
    uploaded = workspace.upload_rows(reader.engine.stream_batches(select))
    # The local engine does not copy a stream, and can scan it only once.
    return _copy_rows(workspace, workspace, uploaded) if workspace.engine.reads_local_files else uploaded
