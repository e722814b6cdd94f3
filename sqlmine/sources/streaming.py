"""Streams a source from a warehouse into a table of the local engine."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace

import pyarrow as pa

from sqlmine.backends import Column, Engine
from sqlmine.backends.local import append_batch
from sqlmine.backends.remote import arrow
from sqlmine.errors import EngineError, InputError
from sqlmine.options import Options
from sqlmine.sources.database import describe_rows
from sqlmine.sources.layouts import ColumnRoles
from sqlmine.sources.source_table import SourceTable
from sqlmine.sources.transaction_items import ExtraColumn
from sqlmine.templates import syntax
from sqlmine.templates.fragments import NULL, Sql, Table
from sqlmine.workspace import Workspace


def copy_source(
    workspace: Workspace, source_engine: Engine, rows: SourceTable, options: Options, extras: Sequence[ExtraColumn]
) -> tuple[SourceTable, Options, list[ExtraColumn]]:
    """Return the local rows, and the options and extra columns that apply to them.

    The warehouse evaluates `where` and the expression columns, since both are in its SQL dialect.
    An unused column keeps its name and position, and is NULL.
    """
    required = ColumnRoles(rows, options, extras).list_required_columns()
    computed = {f"sqlmine_{extra.name}": extra for extra in extras if extra.form == "expression"}
    cells = [source_engine.quote.quote_name(column.name) for column in required]
    cells += [source_engine.quote.parse_expression(extra.text, extra.name) for extra in computed.values()]
    named = [source_engine.add_alias(cell, f"sqlmine_{n}") for n, cell in enumerate(cells)]
    select = source_engine.render_sql("SELECT $cells FROM $rows", cells=named, rows=Sql(rows.from_clause))
    sample = source_engine.render_sql("SELECT * FROM $all AS a LIMIT 100", all=select)
    if options.where:
        template = "SELECT $cells FROM $rows WHERE $predicate"
        predicate = source_engine.quote.parse_expression(options.where, "where")
        select = source_engine.render_sql(template, cells=named, rows=rows.from_clause, predicate=predicate)
    with closing(_fetch_batches(workspace, source_engine, select, sample)) as batches:
        # Default types for columns that are entirely NULL.
        copy = _store_batches(workspace, batches, [pa.string()] * len(required) + [pa.float64()] * len(computed))
    copied_names = [*(column.name for column in required), *computed]
    local = {name: Sql(c.name) for name, c in zip(copied_names, workspace.engine.get_columns(copy), strict=True)}
    names = [*(column.name for column in rows.columns), *computed]
    cells = [workspace.add_alias(local.get(name, NULL), workspace.engine.quote.quote_name(name)) for name in names]
    combined = workspace.render_sql("SELECT $cells FROM $copy AS c", cells=cells, copy=copy)
    labels = [*rows.labels, *computed]
    local_rows = describe_rows(workspace, combined, labels=labels, origin=rows.origin, rereadable=True)
    return (
        replace(local_rows, reserved=[local_rows.columns[rows.columns.index(column)] for column in rows.reserved]),
        replace(options, where=None),
        [replace(extra, text=f"sqlmine_{extra.name}") if extra.form == "expression" else extra for extra in extras],
    )


def _fetch_batches(workspace: Workspace, source_engine: Engine, select: Sql, sample: Sql) -> Generator[pa.Table]:
    """Yield the batches of `select`. If it is empty and untyped, take the column types from `sample`."""
    row_count = 0
    workspace.engine.statements.append(f"-- streamed from the warehouse\n{select}")
    try:
        for batch in source_engine.iterate_batches(select):
            row_count += batch.num_rows
            workspace.progress.set_status(f"fetched {row_count:,} rows")
            yield batch
        if row_count == 0 and set(batch.schema.types) == {pa.null()}:
            with suppress(InputError):
                yield from (part.slice(0, 0) for part in source_engine.iterate_batches(sample))
    except EngineError as error:
        raise EngineError(
            f"Reading the source failed after {row_count:,} rows, so nothing was mined. {error}"
        ) from error


def _store_batches(workspace: Workspace, batches: Iterator[pa.Table], defaults: list[pa.DataType]) -> Sql:
    """Store all batches as one table. Batches are grouped by schema, so no value is cast twice."""
    parts: dict[pa.Schema, Table] = {}
    for batch in batches:
        if batch.schema in parts:
            append_batch(workspace.engine, parts[batch.schema], batch)
        else:
            view = Table(workspace.upload_rows(batch), batch.num_rows)
            parts[batch.schema] = workspace.store_table("streamed", view.name)
            workspace.drop_tables(view)
    common_types = [arrow.get_common_type(types) for types in zip(*(schema.types for schema in parts), strict=True)]
    types = [default if kind == pa.null() else kind for kind, default in zip(common_types, defaults, strict=True)]
    first, *others = parts
    if not others and first.types == types:
        return parts[first].name
    target_columns = workspace.engine.get_columns(
        workspace.upload_rows(pa.schema(zip(first.names, types, strict=True)).empty_table())
    )
    target_columns = [_widen_if_lossy(workspace, column, list(parts.values())) for column in target_columns]
    union = syntax.build_union(_cast_columns(workspace, part, target_columns) for part in parts.values())
    combined = workspace.store_table("streamed", union)
    workspace.drop_tables(*parts.values())
    return combined.name


def _widen_if_lossy(workspace: Workspace, column: Column, parts: list[Table]) -> Column:
    """Widen a float column to text if it has integers above 2**53, which a float would round."""
    if column.kind != "float" or column.is_list:
        return column
    template = "SELECT max(abs($name)) > $limit FROM $part AS p"
    for part in parts:
        is_integer = any(c.name == column.name and c.kind == "integer" for c in workspace.engine.get_columns(part.name))
        if is_integer and workspace.fetch_one(template, name=Sql(column.name), limit=2**53, part=part)[0]:
            return replace(column, kind="text", sql_type="VARCHAR")
    return column


def _cast_columns(workspace: Workspace, part: Table, target_columns: list[Column]) -> Sql:
    cells = []
    for original, column in zip(workspace.engine.get_columns(part.name), target_columns, strict=True):
        cell = Sql(f"CAST({original.name} AS {column.sql_type}{'[]' if column.is_list else ''})")
        if (original.kind, column.kind, column.is_list) == ("float", "text", False):  # 7.0 is the same item as 7.
            cell = workspace.render_sql("regexp_replace($text, '[.]0\\z', '')", text=cell)
        cells.append(workspace.add_alias(cell, column.name))
    return workspace.render_sql("SELECT $cells FROM $part AS p", cells=cells, part=part)
