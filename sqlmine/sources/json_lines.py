"""Reads JSON Lines, and JSON arrays of objects or baskets."""

import re
from dataclasses import replace

from sqlmine.errors import InputError
from sqlmine.options import Options
from sqlmine.sources.database import describe_rows
from sqlmine.sources.source_table import SourceTable
from sqlmine.sources.text_files import TextFile, get_suffix, normalize_cell, quote_path
from sqlmine.templates.fragments import Sql
from sqlmine.workspace import Workspace


def read_json(workspace: Workspace, files: list[TextFile], options: Options) -> SourceTable:
    quote, paths = workspace.engine.quote, [quote_path(workspace, file.path) for file in files]
    # With format='auto', DuckDB reads a file of one line, which is one basket, as an array of rows.
    json_format = quote.quote_text("auto" if get_suffix(files[0].source) == ".json" else "newline_delimited")
    schema_query = workspace.render_template("sources/json_columns", paths=paths, format=json_format)
    detected = describe_rows(workspace, schema_query)
    lists = [column for column in detected.columns if column.is_list]
    item = detected.find_column(options.item or "item") or (lists[0] if len(lists) == 1 else None)
    if item and re.match(r"STRUCT|MAP|.*\[\]$", item.sql_type):
        raise InputError(
            f"The items in {item.name!r} are records or lists, of the type {item.sql_type}. As the source, pass"
            f" a SELECT that picks one field, such as of unnest({quote.quote_name(item.name)}, recursive := true)."
        )
    keys = [item, *map(detected.find_column, options.tid or ("tid",)), *lists]
    types, cells = [], []
    for column in detected.columns:
        # Read labels and dates as text, so that type detection does not alter them.
        is_label = column in keys and column.kind not in ("integer", "boolean")
        is_text = is_label or column.kind == "text" or column.sql_type.startswith(("DATE", "TIMESTAMP"))
        sql_type = ("VARCHAR" if is_text else column.sql_type) + ("[]" if column.is_list else "")
        types.append(f"{quote.quote_text(column.name)}: {quote.quote_text(sql_type)}")
        name = quote.quote_name(column.name)
        cells.append(workspace.add_alias(normalize_cell(workspace, name, column.is_list) if is_text else name, name))
    select = workspace.render_template(
        "sources/json_file",
        cells=cells,
        paths=paths,
        format=json_format,
        are_records=quote.quote_text("false" if detected.labels == ["json"] else "true"),
        columns=Sql(f"{{{', '.join(types)}}}"),
    )
    rows = describe_rows(workspace, select, "source")
    return replace(rows, untyped=[column for column in rows.columns if column.kind == "text" and not column.is_list])
