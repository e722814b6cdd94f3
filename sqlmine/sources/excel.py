"""Converts a workbook sheet to CSV, for the CSV reader."""

import csv
from dataclasses import replace
from pathlib import Path

from sqlmine.errors import InputError, import_extra, suggest_choice
from sqlmine.options import Options
from sqlmine.sources.source_table import normalize_name
from sqlmine.sources.text_files import HEAD_LINES, TextFile, make_temp_path


def convert_to_csv(path: Path, options: Options, temp_directory: Path) -> TextFile:
    calamine = import_extra("python_calamine", "excel")
    try:
        with calamine.CalamineWorkbook.from_path(str(path)) as workbook:
            names = [name for name in workbook.sheet_names if options.sheet in (None, name)]
            if not names:
                raise InputError(
                    f"There is no sheet {options.sheet!r}. {suggest_choice(options.sheet or '', workbook.sheet_names)}"
                )
            sheets = {name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in names}
    except calamine.CalamineError as error:
        raise InputError(f"Cannot read {str(path)!r} as a workbook: {error}") from error
    nonempty = [name for name, rows in sheets.items() if rows]
    item = normalize_name(options.item or "item")
    matching = [
        n for n in nonempty if any(normalize_name(str(cell)) == item for row in sheets[n][:HEAD_LINES] for cell in row)
    ]
    if len(matching or nonempty) > 1:
        raise InputError(f"Several sheets hold data: {matching or nonempty}. Pass one as sheet= (--sheet).")
    copy = make_temp_path(temp_directory)
    with copy.open("w", encoding="utf-8", newline="") as text:
        rows = sheets[(matching or nonempty or names)[0]]
        csv.writer(text, lineterminator="\n").writerows([_normalize_number(cell) for cell in row] for row in rows)
    return replace(TextFile.open(copy, Options(), temp_directory), source=path)


def _normalize_number(cell: object) -> object:
    """Convert integral floats to int, since a workbook stores 7 as 7.0."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
