"""Normalizes a text file to what DuckDB's readers accept: uncompressed UTF-8 with uniform line endings."""

import codecs
import glob
import gzip
import secrets
import shutil
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Self

from sqlmine.errors import InputError
from sqlmine.options import Options
from sqlmine.templates.fragments import Sql
from sqlmine.workspace import Workspace

HEAD_LINES = 200


@dataclass(frozen=True)
class TextFile:
    #: The original path, for error messages.
    source: Path
    path: Path
    head: list[str]
    has_quotes: bool
    quote: str
    temp_directory: Path

    @classmethod
    def open(cls, source: Path, options: Options, temp_directory: Path) -> Self:
        try:
            is_utf8 = codecs.lookup(options.encoding).name.startswith("utf-8")
        except LookupError:
            raise InputError(f"There is no encoding {options.encoding!r}. Try utf-8, cp1252 or utf-16.") from None
        # A pipe can be read only once, and only an uncompressed file can be read in parallel.
        is_readable = is_utf8 and source.suffix.lower() != ".gz" and source.is_file()
        path = source if is_readable else _write_utf8_copy(source, options.encoding, temp_directory)
        with path.open(encoding="utf-8-sig", newline="") as text:
            head = [line.rstrip("\r\n") + "\n" for line in islice(text, HEAD_LINES)]
            quotes = {'"' in part for parts in (head, iter(partial(text.read, 1 << 16), "")) for part in parts}
            has_mixed_line_ends = isinstance(text.newlines, tuple)
        if any("\0" in line for line in head):
            raise UnicodeError
        if has_mixed_line_ends:
            path = _write_utf8_copy(path, "utf-8", temp_directory)
        quote = "'" if head and not any(quotes) and head[0][0] + head[0].strip()[-1:] == "''" else '"'
        return cls(source, path, head, any(quotes) or quote == "'", quote, temp_directory)


def _write_utf8_copy(source: Path, encoding: str, temp_directory: Path) -> Path:
    opener, path = gzip.open if source.suffix.lower() == ".gz" else open, make_temp_path(temp_directory)
    with opener(source, "rt", encoding=encoding) as text, path.open("w", encoding="utf-8") as copy:
        shutil.copyfileobj(text, copy)
    return path


def make_temp_path(temp_directory: Path) -> Path:
    return temp_directory / f"{secrets.token_hex(8)}.txt"


def get_suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def resolve_separator(separator: str) -> str:
    """Map a separator's name, such as `tab`, to its character."""
    return {"\\t": "\t", "tab": "\t", "space": " ", "\\n": "\n"}.get(separator, separator)


def quote_path(workspace: Workspace, path: Path) -> Sql:
    """Quote `path` with its wildcards escaped, since DuckDB's readers treat every path as a glob."""
    return workspace.engine.quote.quote_text(glob.escape(str(path.absolute())))


def normalize_cell(workspace: Workspace, cell: Sql, is_list: bool = False) -> Sql:
    """Build SQL that trims `cell`, normalizes it to NFC, and maps the empty string to NULL."""
    if is_list:
        return workspace.render_sql(
            "list_map($cells, x -> $cell)", cells=cell, cell=normalize_cell(workspace, Sql("x"))
        )
    # The first branch is a fast path for ASCII text without leading or trailing whitespace.
    return workspace.render_sql(
        "CASE WHEN $x >= '!' AND NOT suffix($x, ' ') AND NOT suffix($x, chr(9)) AND strlen($x) = length($x) THEN $x"
        " ELSE nullif(nfc_normalize(trim(trim(trim($x), chr(9)))), '') END",
        x=cell,
    )
