"""Detects the separator and the header row from the first lines of a text file."""

import csv
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from sqlmine.errors import InputError
from sqlmine.options import Options
from sqlmine.sources.source_table import build_layout_error, is_position, normalize_name
from sqlmine.sources.text_files import TextFile, get_suffix, resolve_separator
from sqlmine.sources.validation import repeats_column_names, strip_numbers

#: Matches the start of a non-data line: a comment, a Markdown fence, a row count or SPMF metadata.
_NON_DATA = r"(#|%|--) |```|\(\d+ rows?\b|@(CONVERTED_FROM|ITEM=)"
_SEPARATORS = (",", ";", "\t", "|")
_HEADER_WORD = r"((item|itemset|product|article|good|basket|transaction|order|id|size|count|name|list)(s|\(s\))?[ _]?)+"
_UNSUPPORTED_FORMATS = {
    r"(?i)@relation\s": "Weka's ARFF format. Load it as a frame, such as with scipy.io.arff, and pass that",
    r"(\d+ )+-1 [\d -]*-2\s*$": "SPMF's format for sequences, which holds no plain baskets",
    r"\d+( \d+)*:\d+:\d+( \d+)*\s*$": "SPMF's format for utilities. Keep what stands before each line's first colon",
    r"[+-]?\d+( \d+:[\d.]+)+\s*$": "the LIBSVM format. Load it as a frame, and pass that with layout='onehot'",
    r"(?i)\s*<(!doctype|html|\?xml)": "HTML or XML. If it was downloaded, fetch the raw file and not its page",
    r"version https://git-lfs": "the form of a Git LFS pointer. Fetch the file itself with git lfs pull",
}


@dataclass(frozen=True)
class CsvDialect:
    file: TextFile
    separator: str
    #: The first rows of the file.
    rows: list[list[str]]
    #: The number of rows before the data, including the header.
    skip: int
    has_header: bool
    has_basket_rows: bool

    @property
    def names(self) -> list[str]:
        return self.rows[self.skip - 1] if self.has_header else []

    @property
    def data(self) -> list[list[str]]:
        return self.rows[self.skip :]

    @property
    def skipped_row_count(self) -> int:
        """The number of title and comment rows."""
        return sum(map(any, self.rows[: self.skip - 1 if self.has_header else self.skip]))

    def get_cells(self, index: int) -> list[str]:
        return [row[index] for row in self.data if len(row) > index and row[index]]


def detect_dialect(file: TextFile, options: Options) -> CsvDialect:
    separator = resolve_separator(options.separator or "")
    if len(separator) > 1:
        raise InputError(f"separator must be one character, 'tab' or 'space', not {separator!r}.")
    arguments = list_column_arguments(options)
    names = {name for name in arguments if not is_position(name) and name != getattr(options, "time", None)}
    if dialect := _find_named_header(file, separator, names, options):
        return _check_header(dialect, options)
    _check_format_supported(file)
    is_basket_format = get_suffix(file.source) in (".dat", ".basket") or "".join(file.head).startswith("@CONVERTED")
    separator = separator or _select_separator(file, is_basket_format)
    rows = _parse_head(file, separator)
    start = next((n for n, row in enumerate(rows) if any(row) and not re.match(_NON_DATA, " ".join(row))), len(rows))
    body, has_header = rows[start:], True if names and options.header is None else options.header
    layout = options.layout or ("baskets" if not names and (is_basket_format or _is_ragged(body)) else None)
    if layout == "baskets" and not options.item:
        if has_header is None:
            has_header = _has_basket_header(body, raise_if_ambiguous=not is_basket_format)
        return CsvDialect(file, separator, rows, start + 1 if has_header else start, bool(has_header and body), True)
    if not body:
        raise InputError(f"{str(file.source)!r} is empty.")
    if has_header is None and arguments:  # Columns given by position do not identify a header row.
        raise _build_header_error(body)
    if has_header is False:
        return CsvDialect(file, separator, rows, start, False, False)
    # A title has one cell. A header fills every cell, except possibly the one above an index column.
    width = max(map(get_row_width, rows))
    header = next((n for n, row in enumerate(rows) if sum(map(bool, row)) >= max(width - 1, min(width, 2))), start)
    if width > len(rows[header]) and not (arguments or options.layout):
        raise build_layout_error("The rows of the file are of several lengths.", body[:4], is_file=True)
    dialect = CsvDialect(file, separator, rows, header + 1, True, False)
    if options.header is None and options.layout in ("onehot", "categorical") and _is_header_data(dialect):
        raise _build_header_error(rows[header:])
    return dialect


def _find_named_header(file: TextFile, separator: str, names: set[str], options: Options) -> CsvDialect | None:
    """Find the first row that contains all `names`, under the separator that gives it the most columns."""
    required = set(map(normalize_name, names))
    if options.layout in (None, "long") and not options.item:
        required.add("item")
    if not required or options.header is False:
        return None
    matches: list[CsvDialect] = []
    for candidate in separator or (*_SEPARATORS, " "):
        # A space is the last resort, and never for a single name, which may be any word of a title.
        if candidate == " " and not separator and (matches or len(required) == 1):
            break
        rows = _parse_head(file, candidate)
        if skip := next((n + 1 for n, row in enumerate(rows) if required <= set(map(normalize_name, row))), 0):
            is_baskets = options.layout == "baskets" and not options.item
            matches.append(CsvDialect(file, candidate, rows, skip, True, is_baskets))
    return max(matches, key=lambda dialect: len(dialect.names), default=None)


def _check_header(dialect: CsvDialect, options: Options) -> CsvDialect:
    """Reject data rows above the header. Pad a header that lacks the cell above the row names."""
    data = [row for row in dialect.data if any(row) and row != dialect.names]
    patterns = {_classify_cells(row) for row in data}
    for row in dialect.rows[: dialect.skip - 1]:
        if sum(map(bool, row)) > 1 and _classify_cells(row) in patterns and not re.match(_NON_DATA, row[0]):
            raise InputError(
                f"The row {row[:8]} looks like data, and is above the header. Move the header to the first line,"
                " or start that row with '# ' if it is a title."
            )
    if not dialect.has_basket_rows and len(data) > 1 and set(map(get_row_width, data)) == {len(dialect.names) + 1}:
        if not options.header:
            raise InputError(
                "Every row has one cell more than the header. If the first is a row name, pass header=True (--header)."
            )
        dialect.rows[dialect.skip - 1].insert(0, "")
    return dialect


def _classify_cells(row: list[str]) -> tuple[tuple[bool, bool], ...]:
    """Return (has_digit, has_letter) for each cell."""
    return tuple((any(map(str.isdigit, cell)), any(map(str.isalpha, cell))) for cell in row)


def list_column_arguments(options: Options) -> list[str]:
    names = [*options.tid, *options.per, *options.ignore, *options.attributes, options.item, options.customer]
    return [name for name in names if name]


def get_row_width(row: list[str]) -> int:
    return max((n + 1 for n, cell in enumerate(row) if cell), default=0)


def _parse_head(file: TextFile, separator: str) -> list[list[str]]:
    if separator == " " and not file.has_quotes:
        return [line.split() for line in file.head]
    try:
        rows = list(csv.reader(file.head, delimiter=separator, quotechar=file.quote, skipinitialspace=True))
    except csv.Error:  # A cell exceeds csv.field_size_limit: wrong separator, or an unclosed quote.
        rows = [line.split(separator) for line in file.head]
    return [[unicodedata.normalize("NFC", cell.strip()) for cell in row] for row in rows]


def _select_separator(file: TextFile, is_basket_format: bool) -> str:
    """Return the separator that occurs in the most lines. Of several frequent ones, only one may give a table."""
    lines = [re.sub('"[^"]*"', "x", line).strip(" \n") for line in file.head if not re.match(_NON_DATA, line)]
    counts = {s: [line.count(s) for line in lines if s in line] for s in (*_SEPARATORS, " ")}
    line_count = max(len(counts[s]) for s in (counts if is_basket_format else _SEPARATORS))
    frequent = [s for s in _SEPARATORS if len(counts[s]) > line_count / 2]
    suffix = get_suffix(file.source)
    if "\t" in frequent or (suffix in (".tsv", ".tab") and (counts["\t"] or not frequent)):
        return "\t"
    if len(frequent) < 2:
        return frequent[0] if frequent else "," if suffix == ".csv" else " "
    tabular = [s for s in frequent if len(set(counts[s])) == 1 and len(counts[s]) >= line_count]
    if len(tabular) != 1:
        raise InputError(
            f"Both {frequent[0]!r} and {frequent[1]!r} could separate the cells of {str(file.source)!r}."
            f" Pass separator= (--separator). It starts:\n{''.join(file.head[:3])[:300]}"
        )
    return tabular[0]


def _check_format_supported(file: TextFile) -> None:
    text = "".join(line for line in file.head if line.strip() and not line.startswith("%"))
    for pattern, name in _UNSUPPORTED_FORMATS.items():
        if re.match(pattern, text, re.MULTILINE):
            raise InputError(f"{str(file.source)!r} is in {name}.")
    if get_suffix(file.source) == ".basket" and (quantity := re.search(r"[^,\s]+=[\d.]+(?=\s*(,|\n))", text)):
        raise InputError(
            f"{str(file.source)!r} is in Orange's basket format, where {quantity[0]!r} is an item with a quantity."
            " Remove the quantities. If they are part of the names, rename it to .csv and pass layout='baskets'."
        )


def _is_ragged(rows: list[list[str]]) -> bool:
    """Whether the rows are baskets: varying widths, no header of full width, and no leading id column."""
    nonempty_rows = [row for row in rows if any(row)]
    widths = [len(row) for row in nonempty_rows]
    rises_after_fall = any(a < b for a, b in pairwise(widths[widths.index(max(widths)) :])) if widths else False
    has_ids = len(nonempty_rows) > 3 and len({row[0] for row in nonempty_rows}) == len(nonempty_rows)
    return len(set(widths)) > 2 and rises_after_fall and widths[0] < max(widths) and not has_ids


def _has_basket_header(rows: list[list[str]], raise_if_ambiguous: bool) -> bool:
    """Whether the first row is a header, such as `items`, `item1, item2` or `0, 1`, and not a basket."""
    if len(rows) < 2:
        return False
    # DataFrame.to_csv writes an empty header cell above the index.
    has_index = not rows[0][0] and all(row[0] for row in rows[1:] if any(row))
    names = [cell for cell in rows[0] if cell]
    cell_counts = Counter(cell for row in rows[1:] for cell in row[1 if has_index else 0 :] if cell)
    is_unseen = cell_counts.keys().isdisjoint(names)
    if normalize_name(rows[0][0]) == "tid" or repeats_column_names(rows) or (has_index and is_unseen):
        return True
    stems = list(map(strip_numbers, names))
    is_numbered = len(names) > 1 and stems[-2] == stems[-1] != names[-1] and re.search(r"(?<!\d)[01](?!\d)", str(names))
    are_header_words = all(re.fullmatch(_HEADER_WORD, normalize_name(name)) for name in stems)
    data_stems = {strip_numbers(cell) for row in rows if row != rows[0] for cell in row if cell}
    if (is_numbered or are_header_words) and data_stems and not data_stems.intersection(stems):
        return True
    # Good-Turing estimate of the probability that an item is unseen.
    # Unseen items are correlated within a row, so the exponent is capped at 3.
    unseen_probability = (1 + sum(count == 1 for count in cell_counts.values())) / (1 + cell_counts.total())
    if raise_if_ambiguous and is_unseen and unseen_probability ** min(len(names), 3) < 0.005 and len(rows) > 20:
        raise _build_header_error(rows)
    return False


def _is_header_data(dialect: CsvDialect) -> bool:
    """Whether most header cells recur in their columns, except for pandas' default header `0, 1, ...`."""
    data = [row for row in dialect.data if row != dialect.names]
    recurring_count = sum(any(row[n : n + 1] == [name] for row in data) for n, name in enumerate(dialect.names) if name)
    return recurring_count > len(dialect.names) / 2 and dialect.names != list(map(str, range(len(dialect.names))))


def _build_header_error(rows: list[list[str]]) -> InputError:
    return InputError(
        f"The first row, {', '.join(filter(None, rows[0]))[:100]!r}, may or may not be a header."
        " Pass header=True (--header) or header=False (--no-header)."
    )
