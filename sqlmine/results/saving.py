"""Saves a result as a permanent table or appends it to a history table, and loads it."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from sqlmine.backends.base import Column, Engine
from sqlmine.backends.catalog import MINED_AT, CatalogEntry, Mode, StorageLineage, format_timestamp
from sqlmine.errors import InputError
from sqlmine.execution.result_table import ResultTable
from sqlmine.execution.run import open_workspace
from sqlmine.options import validate_text
from sqlmine.results.saved_format import SavedMetadata, decode_metadata, encode_metadata
from sqlmine.templates.fragments import Sql, Table
from sqlmine.templates.quoting import TableName
from sqlmine.visualization.view import ResultView
from sqlmine.workspace import Workspace

_NO_SOURCE = StorageLineage()


def check_target_table(
    engine: Engine, name: str, replace: bool, append: bool = False, source: StorageLineage = _NO_SOURCE
) -> CatalogEntry | None:
    """Return the existing table `name`, or None. Raise InputError if a save must not modify it."""
    catalog = engine.destination
    validate_text("into", name)
    if replace and append:
        raise InputError("replace cannot go with append: one discards the earlier runs and the other keeps them.")
    with catalog.open_session():
        existing = next(filter(None, map(catalog.get_entry, catalog.quote.list_name_variants(name))), None)
        if existing is None:
            return None
        is_view = existing.view_sql is not None
        affected = StorageLineage((existing.name,)) if is_view else catalog.get_storage_lineage([existing.name])
        if affected.contains_any(source + catalog.get_storage_lineage(source.tables)):
            raise InputError(
                f"{name!r} is the source of this result or holds some of its rows, and is never changed."
                " Choose another name."
            )
    if is_view or existing.is_temporary:
        raise InputError(f"{name!r} is a view or a temp table, which .save does not change. Choose another name.")
    if append and not (existing.comment and decode_metadata(existing.comment, name).mined_at):
        raise InputError(f"{name!r} is not a history, as append=True did not make it. Choose another name.")
    if not replace and not append:
        raise InputError(f"The table {name!r} exists. Pass replace=True (--replace), or choose another name.")
    return existing


def save_result(
    view: ResultView, name: str, replace: bool, source_files: tuple[str, ...], append: bool = False
) -> None:
    engine = view.engine
    source = StorageLineage(tuple(map(tuple, view.description.source_tables)), source_files)
    with _lock_target(engine, name):
        existing = check_target_table(engine, name, replace, append, source)
        columns, mined_at = engine.get_columns(view.table.name), None
        select = engine.render_sql("SELECT * FROM $result AS r", result=view.table)
        if append:
            mined_at = _get_run_timestamp(columns, decode_metadata(existing.comment, name) if existing else None, name)
            literal = format_timestamp(engine, mined_at)
            select = engine.render_sql(
                "SELECT *, $literal AS mined_at FROM $result AS r", literal=literal, result=view.table
            )
        comment = encode_metadata(SavedMetadata(view.description, columns, view.table.rows, mined_at))
        _write_table(engine, name, existing, select, comment, "append" if append else "replace")


def save_rows(engine: Engine, table: Sql, name: str, replace: bool, comment: str) -> None:
    """Save rows that are not a result."""
    with _lock_target(engine, name):
        existing = check_target_table(engine, name, replace)
        _write_table(
            engine, name, existing, engine.render_sql("SELECT * FROM $rows AS r", rows=table), comment, "replace"
        )


@contextmanager
def _lock_target(engine: Engine, name: str) -> Iterator[None]:
    catalog = engine.destination
    with engine.open_session(), catalog.open_session(), catalog.lock_for_save(catalog.quote.split_table_name(name)):
        yield


def _write_table(
    engine: Engine, name: str, existing: CatalogEntry | None, select: Sql, comment: str, mode: Mode
) -> None:
    catalog = engine.destination
    target: TableName = existing.name if existing else catalog.quote.resolve_table_name(name)
    with engine.use_mining_settings():
        catalog.save_table(target, engine, select, comment, mode if existing else "create")


def _get_run_timestamp(columns: list[Column], latest: SavedMetadata | None, name: str) -> datetime:
    """Return the `mined_at` of a new run. Raise InputError if `columns` differ from those of the history table."""
    if any(column.name.lower() == MINED_AT for column in columns):
        raise InputError(f"append adds the column {MINED_AT}, and this result has one already. Rename that column.")
    now = datetime.now(UTC)
    if latest is None or latest.mined_at is None:
        return now
    differences = set(map(_get_signature, columns)) ^ set(map(_get_signature, latest.columns))
    if differing_names := sorted({column_name for column_name, _, _ in differences}):
        raise InputError(
            f"This result does not fit the history {name!r}: these columns are missing, new or of another type:"
            f" {', '.join(differing_names)}. Mine with the same arguments, or start a history under another name."
        )
    # Timestamps increase strictly, even with clock skew between machines.
    return max(now, latest.mined_at + timedelta(microseconds=1))


def _get_signature(column: Column) -> tuple[str, str, bool]:
    """Identify a column by name and type kind, as the names of text and integer types differ between engines."""
    kind = column.sql_type.lower() if column.kind in ("decimal", "other") else column.kind
    return column.name, kind, column.is_list


def load_result_table(engine: Engine, name: str) -> ResultTable:
    """Read the saved table without copying it where possible. `.close()` does not drop it."""
    with open_workspace(engine) as (workspace, retained_tables), engine.destination.open_session():
        entry = engine.destination.find_table(name)
        metadata = decode_metadata(entry.comment, name)
        table = _read_saved_rows(workspace, entry, metadata)
        retained_tables.append(table)
        if metadata.mined_at and metadata.row_count and not table.rows:
            raise InputError(
                f"The rows of the latest run in {name!r}, of {metadata.mined_at}, are missing. Append a run."
            )
    return ResultTable(workspace, table, metadata.description, metadata.description.source)


def _read_saved_rows(workspace: Workspace, entry: CatalogEntry, metadata: SavedMetadata) -> Table:
    engine = workspace.engine
    rows = engine.destination.read_table(entry, engine, metadata.columns, metadata.mined_at)
    source = rows if isinstance(rows, Sql) else workspace.upload_rows(rows)
    actual_names = [column.name for column in engine.get_columns(source)]
    # A replace on PostgreSQL puts new columns last.
    ordered_names = dict.fromkeys(
        [*(column.name for column in metadata.columns if column.name in actual_names), *actual_names]
    )
    selected_names = [name for name in ordered_names if not (metadata.mined_at and name.lower() == MINED_AT)]
    if source is rows and selected_names == actual_names:
        return Table(source, workspace.fetch_one("SELECT count(*) FROM $saved AS s", saved=source)[0])
    columns = [engine.quote.quote_name(name) for name in selected_names]
    return workspace.store_table(
        "loaded", workspace.render_sql("SELECT $columns FROM $saved AS s", columns=columns, saved=source)
    )
