"""Writes a result as an Excel workbook: a sheet of rows, and a sheet with the summary and parameters."""

import math
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

# Converting a Python value to Arrow imports pandas, which takes longer than a small workbook. Avoid it here.
lazy import pyarrow as pa
lazy import pyarrow.compute as pc
lazy import xlsxwriter

from sqlmine.errors import InputError
from sqlmine.visualization import display, glossary
from sqlmine.visualization.text import sanitize_text, to_list
from sqlmine.visualization.view import ResultView

#: A sheet has 2^20 rows, and the first is the header.
MAX_ROW_COUNT = 2**20 - 1
#: In UTF-16 code units.
MAX_CELL_LENGTH = 32_767
#: Excel keeps 15 significant digits, so an integer of this magnitude is written as text.
_MIN_INEXACT_INTEGER = 10**15
_MAX_COLUMN_WIDTH = 60
_BATCH_SIZE = 10_000


def check_row_count(row_count: int) -> None:
    if row_count > MAX_ROW_COUNT:
        raise InputError(
            f"The result has {row_count:,} rows, and an .xlsx sheet holds {MAX_ROW_COUNT:,}."
            " Write a .csv or .parquet file, or keep fewer rows."
        )


def write_workbook(view: ResultView, rows: pa.Table, path: Path) -> None:
    """Write `rows`, which are those of `view` with text for each list and each type that Excel lacks."""
    rows, summary = _move_label_columns(view, rows), _build_summary(view)
    _check_cell_lengths((value for _, value in summary), "the summary")
    for name, column in zip(rows.column_names, rows.columns, strict=True):
        if column.type in (pa.string(), pa.large_string(), pa.string_view()):
            max_byte_count = pc.max(pc.binary_length(column.cast(pa.large_string()))).as_py() or 0
            if max_byte_count > MAX_CELL_LENGTH:  # Text has at least as many UTF-8 bytes as UTF-16 code units.
                _check_cell_lengths(filter(None, column.to_pylist()), f"the column {name!r}")
    # In constant_memory mode XlsxWriter spools rows to temp files, which it removes only on success.
    with tempfile.TemporaryDirectory(prefix="sqlmine-", ignore_cleanup_errors=True) as temp_directory:
        workbook = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": temp_directory, "use_zip64": True})
        key_columns = {*view.description.per, *view.kind.item_columns}
        rows_sheet = workbook.add_worksheet("Rows")
        for index, (name, column) in enumerate(zip(rows.column_names, rows.columns, strict=True)):
            number_format = _select_number_format(column, None if name in key_columns else name)
            cell_format = workbook.add_format({"num_format": number_format})
            rows_sheet.set_column(index, index, _estimate_width(name, column), cell_format)
        rows_sheet.freeze_panes(1, 0)
        rows_sheet.autofilter(0, 0, rows.num_rows, rows.num_columns - 1)
        summary_sheet = workbook.add_worksheet("Summary")
        summary_sheet.set_column(0, 0, 24, workbook.add_format({"valign": "top"}))
        summary_sheet.set_column(1, 1, 2 * _MAX_COLUMN_WIDTH, workbook.add_format({"text_wrap": True}))
        header_format = workbook.add_format({"bold": True, "bottom": 1})
        _write_table(rows_sheet, rows.column_names, _iterate_rows(rows), header_format)
        _write_table(summary_sheet, ["name", "value"], summary, header_format)
        try:
            workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # The OSError that it wraps.


def _move_label_columns(view: ResultView, rows: pa.Table) -> pa.Table:
    """Move the label columns from the end to directly after the item columns, where they need no scrolling."""
    names, labels = rows.column_names, view.kind.label_columns if view.description.has_labels else []
    end_index = max((index + 1 for index, name in enumerate(names) if name in view.kind.item_columns), default=0)
    return rows.select(names[:end_index] + sorted(names[end_index:], key=lambda name: name not in labels))


def _build_summary(view: ResultView) -> list[tuple[str, str]]:
    """One row per summary line and per parameter value, with the same text as in the report."""
    entries = [("summary", line) for line in display.build_summary_lines(view.description, view.table.rows)]
    for name, value in view.description.parameters.items():
        entries += [(name, sanitize_text(str(part))) for part in to_list(value)]
    return entries


def _check_cell_lengths(texts: Iterable[str], location: str) -> None:
    """Raise InputError for text that XlsxWriter would truncate."""
    for text in texts:
        if (length := len(text.encode("utf-16-le")) // 2) > MAX_CELL_LENGTH:
            raise InputError(
                f"A cell in {location} has {length:,} characters, and an .xlsx cell holds {MAX_CELL_LENGTH:,}."
                " Write a .csv or .parquet file."
            )


def _select_number_format(column: pa.ChunkedArray, metric: str | None) -> str:
    """Return an Excel number format. `metric` is None for a column of items or groups."""
    if pa.types.is_date(column.type):
        return "yyyy-mm-dd"
    if pa.types.is_timestamp(column.type):
        return "yyyy-mm-dd hh:mm:ss"
    style = glossary.build_term(metric, defaultdict(str)).number_format if metric else None
    if pa.types.is_integer(column.type):
        return "#,##0" if style == "count" else "0"
    if style is None or not (pa.types.is_floating(column.type) or pa.types.is_decimal(column.type)):
        return "General"
    if style == "probability":
        return "0.00E+00"
    if style != "fraction":
        return "#,##0.00" if metric in ("value", "was_value", "excess_value", "expected_count") else "#,##0.000"
    # Show two significant digits of the smallest percentage, so that a low support is not displayed as zero.
    min_fraction = min(filter(None, pc.abs(column).unique().to_pylist()), default=1)
    return f"0.{'0' * min(max(-1 - math.floor(math.log10(min(1, min_fraction))), 1), 6)}%"


def _estimate_width(name: str, column: pa.ChunkedArray) -> int:
    """In characters, from the first rows. The margin fits the filter button, separators and decimals."""
    cells = column.slice(0, 1000).to_pylist()
    lengths = [len(f"{cell:,.3f}" if isinstance(cell, float) else str(cell)) for cell in cells]
    return min(max(len(name), 6, *lengths) + 4, _MAX_COLUMN_WIDTH)


def _iterate_rows(table: pa.Table) -> Iterator[Sequence[object]]:
    for batch in table.to_batches(_BATCH_SIZE):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _write_table(sheet: Any, names: list[str], rows: Iterable[Sequence[object]], header_format: Any) -> None:
    for column_index, name in enumerate(names):
        sheet.write_string(0, column_index, name, header_format)
    # Only the typed methods are called, because `sheet.write` converts text to formulas and hyperlinks.
    for row_index, row in enumerate(rows, start=1):
        for column_index, cell in enumerate(row):
            match cell:
                case None:
                    pass
                case float() if math.isfinite(cell):
                    sheet.write_number(row_index, column_index, cell)
                case bool():
                    sheet.write_boolean(row_index, column_index, cell)
                case int() | Decimal() if -_MIN_INEXACT_INTEGER < cell < _MIN_INEXACT_INTEGER:
                    sheet.write_number(row_index, column_index, cell)
                case date() if cell.year > 1900:
                    sheet.write_datetime(row_index, column_index, cell)
                case _:  # Excel has no infinity, and its dates before March 1900 are wrong.
                    sheet.write_string(row_index, column_index, str(cell))
