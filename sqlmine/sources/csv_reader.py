"""Reads delimited text. All cells are read as text, so type inference never alters a label."""

import csv
import re
from dataclasses import replace
from itertools import islice
from pathlib import Path

from sqlmine.errors import InputError
from sqlmine.options import Options
from sqlmine.sources.csv_dialect import CsvDialect, detect_dialect, get_row_width, list_column_arguments
from sqlmine.sources.database import describe_rows
from sqlmine.sources.source_table import Origin, SourceTable, is_position, normalize_name
from sqlmine.sources.text_files import TextFile, make_temp_path, normalize_cell, quote_path
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Select, Sql
from sqlmine.workspace import Workspace

_UNIT_SEPARATOR = "\x1f"
#: Matches a Markdown fence, or the row count that a SQL client prints.
_CLOSING_LINE = r"^(```|\(\d+ rows?\b)"


def read_csv(workspace: Workspace, files: list[TextFile], options: Options) -> SourceTable:
    dialects = [detect_dialect(file, options) for file in files]
    first_dialect, labels = dialects[0], _get_labels(dialects[0], options)
    # A short file in a glob may be too small for layout detection.
    if options.layout is None and len({dialect.has_basket_rows for dialect in dialects}) > 1:
        raise InputError("Some of these files hold a basket a line, and others may not. Pass layout= (--layout).")
    if first_dialect.has_basket_rows:
        selects = [_select_baskets(workspace, dialect, labels) for dialect in dialects]
    else:
        selects = [_select_table(workspace, dialect, labels, options) for dialect in dialects]
    rows = describe_rows(workspace, syntax.build_union(selects), alias="source")
    skipped_count = sum(dialect.skipped_row_count for dialect in dialects)
    rows = replace(
        rows,
        origin=Origin(notes=(f"Skipped {skipped_count:,} leading comment or title line(s).",) if skipped_count else ()),
        labels=[*labels, *(column.name for column in rows.columns[len(labels) :])],
        layout="baskets" if first_dialect.has_basket_rows else None,
        untyped=[column for column in rows.columns if not column.is_list],
        separator=first_dialect.separator,
        head=[row for row in first_dialect.rows if any(row)],
    )
    is_long = options.layout in (None, "long") and rows.find_column(options.item or "item")
    return replace(rows, index=(labels[0],)) if _has_index(first_dialect) and not is_long else rows


def _has_index(dialect: CsvDialect) -> bool:
    """Whether the first column is an unnamed index, as DataFrame.to_csv writes it."""
    return dialect.has_header and not dialect.names[0] and bool(dialect.get_cells(0))


def _pad_labels(dialect: CsvDialect, width: int = 0) -> list[str]:
    names = dialect.names + [""] * (width - len(dialect.names))
    return [name or f"column{n}" for n, name in enumerate(names, start=1)]


def _get_labels(dialect: CsvDialect, options: Options) -> list[str]:
    """Return the column names. For a basket file, they end at the last column that an argument references."""
    width = max(map(get_row_width, dialect.data), default=0)
    if not dialect.has_basket_rows:
        is_tid_item_pairs = not dialect.has_header and width == 2 and options.layout == "long"
        return ["tid", "item"] if is_tid_item_pairs else _pad_labels(dialect, 0 if dialect.has_header else width)
    references = list_column_arguments(options)
    has_tid_column = _has_index(dialect) or "tid" in map(normalize_name, dialect.names)
    if options.where or has_tid_column or not all(map(is_position, references)):
        references.append(str(len(dialect.names)))
    count = min(max((int(name) for name in references if is_position(name)), default=0), max(width, len(dialect.names)))
    return _pad_labels(dialect, count)[:count]


def _map_columns(dialect: CsvDialect, labels: list[str]) -> list[tuple[str, int]]:
    """Pair each of `labels`, the column names of the first file, with its index in this file."""
    names = _pad_labels(dialect)
    if not names or names[: len(labels) if dialect.has_basket_rows else None] == labels:
        return [(label, index) for index, label in enumerate(labels)]
    if sorted(map(normalize_name, names)) != sorted(map(normalize_name, labels)):
        raise InputError(f"{str(dialect.file.source)!r} has the columns {names}, and the first file has {labels}.")
    return [(label, list(map(normalize_name, names)).index(normalize_name(label))) for label in labels]


def _select_table(workspace: Workspace, dialect: CsvDialect, labels: list[str], options: Options) -> Select:
    file, quote, item, cells = dialect.file, workspace.engine.quote, options.item or "item", []
    for label, index in _map_columns(dialect, labels):
        cell, sample = Sql(f"c{index}"), dialect.get_cells(index)
        is_item = normalize_name(item) in (normalize_name(label), str(index + 1)) and not options.item_separator
        if is_list := bool(is_item and sample) and all(re.fullmatch(r"\[.*]", text) for text in sample):
            cell = workspace.render_sql(
                "coalesce(TRY_CAST(TRY_CAST($x AS JSON) AS TEXT[]), CAST($x AS TEXT[]))", x=cell
            )
        cells.append(workspace.add_alias(normalize_cell(workspace, cell, is_list), quote.quote_name(label)))
    # null_padding with quotes disables parallel reads, so it is set only if the sample has a short row.
    is_padded = not file.has_quotes or any(0 < len(row) < len(labels) for row in dialect.data)
    return workspace.render_template(
        "sources/delimited_file",
        cells=cells,
        path=quote_path(workspace, file.path),
        skip=dialect.skip,
        columns=Sql("{" + ", ".join(f"c{n}: 'VARCHAR'" for n in range(len(labels))) + "}"),
        separator=quote.quote_text(dialect.separator),
        quote=quote.quote_text(file.quote),
        is_padded=is_padded,
        is_parallel=not (is_padded and file.has_quotes),
        is_non_data=_build_non_data_predicate(workspace, dialect, len(labels)),
    )


def _build_non_data_predicate(workspace: Workspace, dialect: CsvDialect, column_count: int) -> Sql:
    """Build the predicate for a closing line, or a repeated header row, which its first two names identify."""
    quote_text = workspace.engine.quote.quote_text
    names = [(n, quote_text(name)) for n, name in enumerate(dialect.names) if name][:2]
    # The CASE conditions keep the slower tests off data rows.
    tests = [f"CASE WHEN contains(c{n}, {name}) THEN trim(c{n}, ' \t\xa0\ufeff') = {name} END" for n, name in names]
    is_single_cell = "c1 IS NULL" if column_count > 1 else "true"
    is_closing = f"CASE WHEN {is_single_cell} THEN regexp_matches(c0, {quote_text(_CLOSING_LINE)}) END"
    return Sql(f"{is_closing} OR {' AND '.join(tests)}" if len(names) == 2 else is_closing)


def _select_baskets(workspace: Workspace, dialect: CsvDialect, labels: list[str]) -> Select:
    quote, path, separator, skip = workspace.engine.quote, dialect.file.path, dialect.separator, dialect.skip
    if dialect.file.has_quotes:
        path, separator, skip = _write_unquoted_copy(dialect), _UNIT_SEPARATOR, 0
    columns = [Sql(f"cells[{n + 1}] AS {quote.quote_name(label)}") for label, n in _map_columns(dialect, labels)]
    columns.append(Sql(f"list_slice(cells, {len(labels) + 1}, -1) AS sqlmine_items"))
    line = workspace.render_sql("replace(line, chr(9), ' ')" if separator == " " else "line")
    if separator == " " and labels:  # Collapse repeated spaces, which would shift the column positions.
        line = workspace.render_sql("regexp_replace(trim($line), '  +', ' ', 'g')", line=line)
    padding = rf"[\s\pZ\x{{{ord(separator):x}}}]*"
    header = padding.join(re.escape(name) for name in dialect.names if name)
    return workspace.render_template(
        "sources/basket_file",
        columns=columns,
        normalized_cell=normalize_cell(workspace, Sql("x")),
        path=quote_path(workspace, path),
        skip=skip,
        line=line,
        separator=quote.quote_text(separator),
        non_data_pattern=quote.quote_text(f"{_CLOSING_LINE}|^{padding}({header}{padding})?$"),
    )


def _write_unquoted_copy(dialect: CsvDialect) -> Path:
    """Write a copy that is delimited by the unit separator, and so needs no quoting."""
    file, copy = dialect.file, make_temp_path(dialect.file.temp_directory)
    with file.path.open(encoding="utf-8-sig") as text, copy.open("w", encoding="utf-8") as output:
        reader = csv.reader(text, delimiter=dialect.separator, quotechar=file.quote, skipinitialspace=True)
        for row in islice(reader, dialect.skip, None):
            if "\n" in (line := _UNIT_SEPARATOR.join(row)):
                raise InputError(
                    f"A quote is left open, or an item holds a line break, in {file.source.name}:"
                    f" {dialect.separator.join(row)[:100]!r}."
                )
            output.write(f"{line}\n")
    return copy
