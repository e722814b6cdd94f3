"""Writes a result to a file atomically."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlmine.backends.base import Column
from sqlmine.backends.local import LocalEngine, use_local_engine
from sqlmine.errors import InputError, import_extra
from sqlmine.execution.lineage import Lineage
from sqlmine.results import workbook
from sqlmine.sources.text_files import get_suffix
from sqlmine.templates.fragments import Sql
from sqlmine.visualization.view import ResultView
from sqlmine.workspace import Workspace

_EMPTY_LINEAGE = Lineage()
_FORMATS_BY_SUFFIX = {".csv": "csv", ".parquet": "parquet", ".jsonl": "json", ".ndjson": "json"}
# A spreadsheet evaluates a cell that starts with one of these characters or its full-width variant.
_FORMULA_PREFIX = "[-=+@\uff0d\uff1d\uff0b\uff20]"
_FORMULA_START = f'^([\\t\\r\\n]|[ "]*{_FORMULA_PREFIX})'
# A spreadsheet that splits at semicolons or tabs ignores CSV quoting, so a cell can also start inside a field.
_FORMULA_INSIDE = f'([;\\t\\r\\n])([ "]*{_FORMULA_PREFIX})'
#: Regular expressions and their replacements. A leading apostrophe marks a cell as text.
_TEXT_ESCAPES = {_FORMULA_INSIDE: r"\1'\2", _FORMULA_START: r"'\1"}
#: JSON has an escape for the semicolon, so a list round-trips exactly.
_JSON_ESCAPES = {_FORMULA_INSIDE: r"\\u003b\2"}
#: Joins a list with commas. An item that contains a comma is quoted, to distinguish it from two items.
_READABLE_LIST = (
    "array_to_string([CASE WHEN contains(element, ',') THEN CAST(to_json(element) AS TEXT) ELSE element END"
    " FOR element IN CAST($cell AS TEXT[])], ', ')"
)


def infer_file_format(path: Path, allow_workbook: bool = False) -> str:
    if allow_workbook and path.suffix.lower() == ".xlsx":
        import_extra("xlsxwriter", "excel")
        return "xlsx"
    if get_suffix(path) not in _FORMATS_BY_SUFFIX or path.name.lower().endswith(".parquet.gz"):
        extensions = f".csv, {'.xlsx, ' if allow_workbook else ''}.parquet or .jsonl"
        raise InputError(f"Cannot infer the format of {str(path)!r}. Use the extension {extensions}.")
    return _FORMATS_BY_SUFFIX[get_suffix(path)]


def check_output_path(path: Path, lineage: Lineage = _EMPTY_LINEAGE) -> None:
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {str(path)!r}: there is no directory {str(path.parent)!r}.")
    if path.exists() and not path.is_file():
        raise InputError(f"Cannot write {str(path)!r}: it exists and is not a file.")
    if path.exists() and lineage.contains_file(path):
        raise InputError(
            f"{str(path)!r} is the source of this result, or another of its inputs. Write to another file."
        )


@contextmanager
def replace_atomically(path: Path, lineage: Lineage = _EMPTY_LINEAGE) -> Iterator[Path]:
    """Yield a temporary path, and atomically rename it to `path` when the block succeeds."""
    check_output_path(path, lineage)
    target = path.resolve()
    # On Windows a file inherits the ACL of the directory where it is created, so create it in that of `target`.
    temp_path = target.with_name(f".sqlmine-{secrets.token_hex(4)}{''.join(path.suffixes[-2:])}")
    try:
        mode = target.stat().st_mode & 0o777 if target.exists() else None
        temp_path.touch(0o666 if mode is None else 0o600, exist_ok=False)
        yield temp_path
        with temp_path.open("rb+") as file:
            os.fsync(file.fileno())
        if mode is not None:
            temp_path.chmod(mode)
        temp_path.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {str(path)!r}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            temp_path.unlink()


def write_view(view: ResultView, path: Path, escape_formulas: bool = True) -> None:
    """Write `view` with the local engine. The rows of any other engine are transferred as Arrow."""
    file_format = infer_file_format(path, allow_workbook=True)
    if file_format == "xlsx":
        workbook.check_row_count(view.table.rows)
    with use_local_engine(view.engine) as writer, writer.open_session():
        rows = (
            view.build_ordered_select() if writer is view.engine else Workspace(writer).upload_rows(view.fetch_rows())
        )
        select = _build_file_select(writer, rows, file_format, escape_formulas)
        if file_format == "xlsx":
            workbook.write_workbook(view, writer.to_arrow(select), path)
        else:
            writer.write_file(select, path, file_format)


def write_arrow(rows: object, path: Path) -> None:
    file_format = infer_file_format(path)
    with use_local_engine() as writer, writer.open_session():
        select = _build_file_select(writer, Workspace(writer).upload_rows(rows), file_format, escape_formulas=True)
        writer.write_file(select, path, file_format)


def _build_file_select(writer: LocalEngine, rows: Sql, file_format: str, escape_formulas: bool) -> Sql:
    cells = [
        _build_cell_expression(writer, column, file_format, escape_formulas) for column in writer.get_columns(rows)
    ]
    return writer.render_sql("SELECT $cells FROM $rows", cells=cells, rows=rows)


def _build_cell_expression(writer: LocalEngine, column: Column, file_format: str, escape_formulas: bool) -> Sql:
    value, name = writer.quote.quote_name(column.name), column.name
    if file_format == "json" and column.kind == "float" and not column.is_list:
        value = writer.render_sql("CASE WHEN isfinite($cell) THEN $cell END", cell=value)  # JSON has no infinity.
    if file_format == "xlsx" and column.is_list:
        value = writer.render_sql(_READABLE_LIST, cell=value)
    elif (
        file_format == "xlsx"
        and column.kind in ("text", "other")
        and column.sql_type not in ("DATE", "TIMESTAMP", "TIMESTAMP_NS")
    ):
        value = writer.render_sql("CAST($cell AS TEXT)", cell=value)
    if file_format == "csv" and column.is_list:
        value = writer.render_sql("to_json($cell)", cell=value)
    if file_format == "csv" and escape_formulas:
        for pattern, replacement in _TEXT_ESCAPES.items():
            name = re.sub(pattern, replacement, name)
        if column.is_list:
            value = _apply_escapes(writer, value, _JSON_ESCAPES)
        elif column.kind in ("text", "other"):
            value = _apply_escapes(writer, value, _TEXT_ESCAPES)
    return writer.add_alias(value, writer.quote.quote_name(name))


def _apply_escapes(writer: LocalEngine, cell: Sql, escapes: dict[str, str]) -> Sql:
    for pattern, replacement in escapes.items():
        old, new = writer.quote.quote_text(pattern), writer.quote.quote_text(replacement)
        cell = writer.render_sql("regexp_replace(CAST($cell AS TEXT), $old, $new, 'g')", cell=cell, old=old, new=new)
    return cell
