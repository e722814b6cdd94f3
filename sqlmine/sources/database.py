"""Sources that the engine can read directly: tables, views, queries and native DataFrames."""

import glob
import re
from typing import Any

from sqlmine.backends.catalog import CatalogEntry, StorageLineage
from sqlmine.errors import InputError
from sqlmine.sources.file_discovery import is_url
from sqlmine.sources.source_table import Origin, SourceTable
from sqlmine.templates.fragments import Sql
from sqlmine.workspace import Workspace

_QUERY_PATTERN = re.compile(
    r"(\s|\(|--.*\n|/\*(?s:.*?)\*/)*(select|with|from|values|pivot|unpivot)[\s(*]", re.IGNORECASE
)


def is_query(text: str) -> bool:
    return bool(_QUERY_PATTERN.match(text))


def is_table_or_query(workspace: Workspace, text: str, looks_like_path: bool) -> bool:
    """Whether `text` is a table name or a query rather than a path. A table takes precedence over a file."""
    if is_url(text):  # A catalog lookup would log the URL, which may contain a token.
        return False
    if not looks_like_path or _find_table(workspace, text):
        return True
    return is_query(text) and not glob.glob(glob.escape(text))  # noqa: PTH207


def read_table_or_query(workspace: Workspace, text: str) -> SourceTable:
    engine = workspace.engine
    if is_query(text) and not _find_table(workspace, text):
        select = engine.quote.parse_query(text)
        return describe_rows(workspace, select, "source", origin=get_query_origin(workspace, select))
    if engine.is_private:
        raise InputError(f"There is no file {text!r}. To mine a table, pass its database as con (--db).")
    entry = engine.catalog.find_table(text)
    name = engine.quote.quote_name(*entry.name)
    origin = build_origin(engine.catalog.get_table_lineage(entry), text)
    if entry.granted_columns:
        columns = [engine.quote.quote_name(column) for column in entry.granted_columns]
        granted = workspace.render_sql("SELECT $columns FROM $table", columns=columns, table=name)
        return describe_rows(workspace, granted, engine.quote.quote_name(entry.name[-1]), origin=origin)
    return describe_rows(workspace, name, origin=origin, rereadable=entry.view_sql is None)


def read_native_frame(workspace: Workspace, frame: Any) -> SourceTable:
    """Read a DataFrame that is native to the engine."""
    name = workspace.upload_rows(frame)
    return describe_rows(workspace, name, origin=build_origin(workspace.engine.catalog.get_plan_lineage(name)))


def describe_rows(workspace: Workspace, select: Sql, alias: str | None = None, **fields: Any) -> SourceTable:
    columns, from_clause = workspace.engine.get_columns(select), Sql(f"{select} AS {alias}") if alias else select
    return SourceTable(from_clause, columns, fields.pop("labels", [column.name for column in columns]), **fields)


def get_query_origin(workspace: Workspace, sql: str) -> Origin:
    return build_origin(workspace.engine.catalog.get_query_lineage(sql))


def build_origin(lineage: StorageLineage, name: str | None = None) -> Origin:
    return Origin(tuple(dict.fromkeys(lineage.tables)), tuple(dict.fromkeys(lineage.files)), name)


def _find_table(workspace: Workspace, text: str) -> CatalogEntry | None:
    if workspace.engine.is_private:
        return None
    if is_query(text):  # A table may be named "from web". The dots of a query do not separate identifiers.
        return None if "." in text else workspace.engine.catalog.get_entry((text,))
    return workspace.engine.catalog.match_table(text)
