"""Validates on a sample that the rows are baskets. Each error names the argument that fixes the input."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from sqlmine.errors import InputError
from sqlmine.options import Options
from sqlmine.sources.transaction_items import TransactionItems
from sqlmine.workspace import Workspace

SAMPLE_ROWS = 100
_BOOLEAN_VALUES = {"0", "1", "0.0", "1.0", "true", "false"}
_QUANTITY = "[0-9]+ ?x "
_PADDING_MARKERS = ("NA", "N/A", "nan", "NaN", "None", "null", "NULL", "?", "-", "0")
#: Candidates for `item_separator`, each with whether it is also common within item names.
_INNER_SEPARATORS = {"|": False, ";": False, "\t": False, "\n": False, ",": True, "+": True, "/": True, " ": True}

#: Patterns of lines that were split at the wrong separator (cells joined by tabs), with their error hints.
_MISSPLIT_LINES = {
    r"\[[^][]*]|\{[^{}]*}|\('[^()]*\)": "For lists, pass layout='baskets', separator='tab' and item_separator=','.",
    r"\w*\d ?: ?[^\d:][^:]*": "For ids, pass separator=':', tid=1, item=2, header=False and item_separator.",
}

type Sample = Sequence[Sequence[str | None]]


def strip_numbers(cell: str) -> str:
    """Remove the numbers from `cell`, so that `T1` and `T25` compare equal."""
    return re.sub(r"-?\d+(\.\d+)?", "", cell)


def check_item_cells(workspace: Workspace, items: TransactionItems, options: Options) -> None:
    """Raise InputError if no basket has two items and the items look like delimited lists."""
    if items.item.kind != "text" or options.layout not in (None, "baskets"):
        return
    template = "SELECT item, $tids FROM $source AS l WHERE item IS NOT NULL LIMIT $row_count"
    sample = workspace.fetch_all(template, tids=items.get_tid_columns(), source=items.select, row_count=SAMPLE_ROWS)
    cells = sorted({item for item, *_ in sample})
    has_quantities = bool(cells) and all(re.match(_QUANTITY, cell) for cell in cells)
    if options.item_separator:
        if has_quantities and len({re.sub(_QUANTITY, "", cell) for cell in cells}) < len(cells):
            quote = workspace.engine.quote
            column, pattern = quote.quote_name(options.item or "item"), quote.quote_text(_QUANTITY)
            stripped = workspace.render_sql(
                "regexp_replace($column, $pattern, '', 'g')", column=column, pattern=pattern
            )
            raise InputError(
                f"Items such as {cells[0]!r} start with a quantity. As the source, pass a SELECT with"
                f" {stripped} AS {column}."
            )
        return
    if len({repr(tid) for _, *tid in sample}) < len(set(map(repr, sample))):
        return
    separator = next((separator for separator in _INNER_SEPARATORS if _are_delimited_lists(cells, separator)), None)
    if not separator:
        return
    # The rows of a basket may be non-adjacent, so confirm with a full scan.
    select = workspace.render_template(
        "sources/first_multi_item_basket", items=items.select, has_tid=items.has_tid, tids=items.get_tid_columns()
    )
    if not workspace.engine.fetch_all(select):
        hint = " If each is one item, pass layout='long'." if items.reports_null_items else ""
        raise InputError(
            f"No basket has two items, and items such as {max(cells, key=len)[:60]!r} look like several in one cell."
            f" Pass item_separator={separator!r} (--item-separator).{hint}"
        )


def _are_delimited_lists(cells: list[str], separator: str) -> bool:
    """Whether splitting at `separator` gives parts that recur across cells and positions, as items do."""
    lists = [[part.strip() for part in cell.split(separator) if part.strip()] for cell in cells]
    if all(len(parts) < 2 for parts in lists):
        return False
    if all(re.match(_QUANTITY, part) for parts in lists for part in parts):
        return True
    if all(re.fullmatch(r"\[.*]|\{.*}|\(['\"].*\)|set\(\)", cell) for cell in cells):
        return separator in ", "
    positions = defaultdict(list)
    for parts in lists:
        for position, part in enumerate(parts):
            positions[part].append(position)
    # "Milk, whole" and "Milk, skim" also share a part, but always at the same position.
    is_in_names = _INNER_SEPARATORS[separator] and (separator != "," or any(", " in cell for cell in cells))
    shared = [
        part_positions
        for part_positions in positions.values()
        if len(set(part_positions) if is_in_names else part_positions) > 1
    ]
    # Words vary in position within names too, but distinct words then outnumber the names.
    if separator == " " and len(positions) > len(cells) and not all(part.isdigit() for part in positions):
        return False
    return sum(map(len, shared)) >= sum(map(len, lists)) / 5


def check_baskets(sample: Sample, labels: list[str], options: Options) -> None:
    """Validate rows in which every cell is read as an item."""
    baskets = [basket for row in sample if (basket := [cell for cell in row if cell])]
    # The first row may be a header.
    body = baskets[1:] if len(baskets) > 2 else baskets
    cells = {cell.lower() for basket in body for cell in basket}
    is_binary = len(cells) == 2 and cells <= _BOOLEAN_VALUES | {"yes", "no", "y", "n", "t", "f", "?"}
    if is_binary and all(len(set(basket)) < len(basket) for basket in body):
        raise InputError(
            f"Every cell is {' or '.join(sorted(cells))}, so the columns are the items."
            " Pass layout='onehot' (--layout), and header=False (--no-header) if they have no names."
        )
    for pattern, error_hint in _MISSPLIT_LINES.items():
        if any(basket[1:] for basket in baskets) and all(re.fullmatch(pattern, "\t".join(b)) for b in baskets):
            raise InputError(f"The cells {baskets[0][:3]} are not plain items. {error_hint}")
    if options.layout is None and _is_long_layout(baskets):
        raise InputError(
            "Each line may hold a basket's number and one item. If so, pass tid=1, item by its position and"
            " header=False (--tid, --item, --no-header). If each line is a basket, pass layout='baskets' (--layout)."
        )
    check_padding(baskets, options)
    if len(baskets) > 2 and _has_leading_id_column(baskets):
        raise _build_id_column_error(labels[0], [basket[0] for basket in baskets])
    lengths = set(map(len, baskets))
    for index in range(1, min(lengths) if len(lengths) > 1 else 0):
        is_size = all(basket[index] == str(len(basket) - index - 1) for basket in baskets)
        if is_size and (len(baskets) >= 10 or not any(basket[-1].isdecimal() for basket in baskets)):
            raise InputError(
                f"Column {labels[index]} counts the items after it, so the columns up to it hold no items."
                f" Pass ignore={[*options.ignore, *labels[: index + 1]]} (--ignore)."
            )


def check_padding(baskets: Sample, options: Options) -> None:
    is_rectangular = len(set(map(len, baskets))) == 1 < len({cell for basket in baskets for cell in basket})
    for marker in set(_PADDING_MARKERS) - set(map(str, options.excludes or ())) if is_rectangular else ():
        is_padding = all(set(basket[basket.index(marker) :]) == {marker} for basket in baskets if marker in basket)
        if is_padding and any(basket.count(marker) > 1 for basket in baskets):
            raise InputError(f"Short baskets are filled up with {marker!r}. Pass excludes=[{marker!r}] (--excludes).")


def _is_long_layout(baskets: list[list[str]]) -> bool:
    """Whether rows of 2 or 3 cells start with a consecutive, repeating basket number."""
    if len(baskets) < 10 or set(map(len, baskets)) not in ({2}, {3}) or not all(b[0].isdecimal() for b in baskets):
        return False
    increments = [int(after[0]) - int(before[0]) for before, after in pairwise(baskets)]
    return set(increments) == {0, 1} and sum(increments) > 1


def _has_leading_id_column(baskets: list[list[str]]) -> bool:
    """Whether the first cells are basket sizes, row numbers, ids, amounts or dates."""
    first_cells, other_cells = [basket[0] for basket in baskets], [cell for basket in baskets for cell in basket[1:]]
    if len(baskets) >= 10 and all(first.isdecimal() for first in first_cells):
        are_sizes = len(set(first_cells)) > 1 and all(int(basket[0]) == len(basket) - 1 for basket in baskets)
        are_row_numbers = {int(first) - n for n, first in enumerate(first_cells)} in ({0}, {1})
        if are_sizes or (are_row_numbers and len(set(other_cells)) <= len(other_cells) / 2):
            return True
    (first_stem, *other_stems), are_distinct = (
        set(map(strip_numbers, first_cells)),
        len(set(first_cells)) == len(first_cells),
    )
    is_unlike_others = bool(other_cells) and not other_stems and first_stem not in map(strip_numbers, other_cells)
    return is_unlike_others and (are_distinct or not re.search(r"\w", first_stem)) and "=" not in first_stem


def check_column_names(sample: Sample, labels: list[str]) -> None:
    """Raise InputError if the column names are really the first basket."""
    cells = {cell for row in sample for cell in row}
    recurring = [label for label in labels if label in cells and not label.isdecimal()]
    if len(recurring) > len(labels) / 4 and not repeats_column_names([labels, *sample]):
        raise InputError(
            f"The column {recurring[0]!r} is named like an item, so the first basket was taken for a header."
            " Load the file with no header, such as by header=None in pandas, or pass the file itself."
        )


def repeats_column_names(rows: Sample) -> bool:
    """Whether each cell is empty or equals its column name, and some row has an empty cell before a value."""
    has_gap = any(after and not before for row in rows for before, after in pairwise(row))
    return has_gap and all(not cell or [cell] == list(rows[0][n : n + 1]) for row in rows for n, cell in enumerate(row))


def check_onehot(sample: Sample, labels: list[str]) -> None:
    columns = {n: [row[n] for row in sample] for n in range(len(labels))}
    non_boolean = [
        n for n, cells in columns.items() if not {(cell or "0").lower() for cell in cells} <= _BOOLEAN_VALUES
    ]
    for n in non_boolean:
        # Quantities have duplicates, at least 0. A small sample suffices only if all other columns are boolean.
        min_row_count = 3 if len(non_boolean) == 1 and len(labels) > 1 else 20
        if len(set(columns[n])) == len(sample) >= min_row_count and all(columns[n]):
            raise _build_id_column_error(labels[n], columns[n])


def _build_id_column_error(column: str, cells: Sequence[str | None]) -> InputError:
    return InputError(
        f"The column {column!r} holds {', '.join(map(repr, cells[:3]))} and so on, which look like ids or counts and"
        f" not like items. Pass ignore={column!r} (--ignore), or tid={column!r} (--tid) if they identify the baskets."
    )
