"""Formats a result's summary and first rows as text and as HTML."""

import html
import io
import json
import shutil
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

lazy import pyarrow as pa
lazy from rich import box
lazy from rich.console import Console
lazy from rich.table import Table
lazy from rich.text import Text

from sqlmine.execution.description import Description
from sqlmine.extensions.result_kind import ResultKind
from sqlmine.mining import Pass, SourceStatistics
from sqlmine.visualization.explanations import explain_first_row
from sqlmine.visualization.roles import EXPLANATION_COLUMN, get_transaction_unit
from sqlmine.visualization.text import sanitize_text
from sqlmine.visualization.view import ResultView

PREVIEW_ROW_COUNT = 20
_HIDDEN_COLUMNS = ("antecedent_count", "consequent_count")
#: If a text column would be narrower than this, or wrap over three lines, rows are formatted as paragraphs.
_MIN_TEXT_COLUMN_WIDTH = 24
_MAX_ITEM_LENGTH = 40
_MAX_LISTED_ITEMS = 5


@dataclass(frozen=True)
class _Preview:
    column_names: list[str]
    rows: list[list[Any]]
    #: The lines that explain the first row.
    caption: list[str]
    #: The explanation of each row, if the result has that column.
    explanations: list[str] | None = None


def build_summary_lines(description: Description, row_count: int) -> list[str]:
    statistics, kind = description.statistics, ResultKind.get_by_name(description.kind)
    notes = [*description.notes, *map(describe_filter, description.filters)]
    if "count" not in kind.columns:
        lines = [f"{kind.format_count(row_count)} in {description.seconds:.2f} s", *_describe_transactions(statistics)]
        return [sanitize_text(line) for line in lines + notes]
    groups = f" in {_format_count(statistics.groups, 'groups')}" if description.per else ""
    pass_count = sum(record.method != "implied" for record in description.passes)
    passes = {0: "", 1: "1 pass, "}.get(pass_count, f"{pass_count} passes, ")
    checked = "" if description.rules_checked is None else f"{description.rules_checked:,} rules checked, "
    has_histories = kind.name == "recommender" and "customer" in description.parameters
    rows = f"{row_count:,} rows of rules and customer histories" if has_histories else kind.format_count(row_count)
    lines = [
        f"{rows} from {_format_count(statistics.baskets, get_transaction_unit(description))}{groups}"
        f" and {_format_count(statistics.items, 'items')} ({passes}{checked}{description.seconds:.2f} s)",
        *_describe_transactions(statistics),
    ]
    if description.passes and kind.sides and (top := description.parameters.get("top")):
        by = description.parameters.get("by", "count")
        subject = "The run kept" if description.filters else "These are"
        lines.append(f"{subject} the top {top:,}{' of each group' if groups else ''} by {by}.")
    return [sanitize_text(line) for line in lines + describe_anomalies(statistics) + notes]


def _format_count(count: int, plural: str) -> str:
    return f"{count:,} {plural.removesuffix('s') if count == 1 else plural}"


def describe_anomalies(statistics: SourceStatistics) -> list[str]:
    lines = []
    if statistics.null_tid_rows or statistics.null_item_rows:
        rows = _format_count(statistics.null_tid_rows, "rows")
        lines.append(f"Left out: {rows} with no tid, {statistics.null_item_rows:,} with no item.")
    if statistics.case_variants:
        pairs = ", ".join(" and ".join(map(repr, pair)) for pair in statistics.case_variants if pair)
        lines.append(f"Some items differ only in letter case, and count apart{f': {pairs}' if pairs else ''}.")
    return lines


def describe_filter(step: dict[str, Any]) -> str:
    arguments = ", ".join(f"{name}={_format_argument(value)}" for name, value in step["arguments"].items())
    return f"Then {step['method']}({arguments}) kept {step['output_rows']:,} of {step['input_rows']:,} rows."


def _format_argument(value: object) -> str:
    if not isinstance(value, list):
        return repr(value if isinstance(value, int | float) else str(value))
    omitted = [f"and {len(value) - _MAX_LISTED_ITEMS:,} more"] if len(value) > _MAX_LISTED_ITEMS else []
    return f"[{', '.join([*map(_format_argument, value[:_MAX_LISTED_ITEMS]), *omitted])}]"


def _describe_transactions(statistics: SourceStatistics) -> list[str]:
    """These lines reveal a misparsed source, such as a mean size of 1 or the items 'Yes' and 'No'."""
    lines = [] if statistics.mean_basket_size is None else [f"Mean basket size: {statistics.mean_basket_size:,.1f}."]
    names = [
        repr(name if len(name) <= _MAX_ITEM_LENGTH else f"{name[:_MAX_ITEM_LENGTH]}...")
        for name in statistics.commonest_items
    ]
    return [*lines, f"Commonest items: {', '.join(names)}."] if names else lines


def format_text(view: ResultView, width: int | None = None) -> str:
    return f"{format_rows(view, width)}\n" + "\n".join(build_summary_lines(view.description, view.table.rows))


def format_rows(view: ResultView, width: int | None = None) -> str:
    preview, width = _fetch_preview(view), width or shutil.get_terminal_size((120, 24)).columns
    fits = preview.explanations is None and _fits_table_width(preview, width)
    text = format_table(preview.column_names, preview.rows, width) if fits else _format_paragraphs(preview, width)
    caption = [textwrap.fill(line, width) for line in preview.caption]
    return "\n".join([text + _format_omitted_count(view, len(preview.rows)), *caption])


def format_passes(passes: list[Pass]) -> str:
    names = ["k", "method", "joined", "candidates", "frequent", "estimated_rows", "actual_rows", "seconds"]
    table = format_table(names, [[getattr(record, name) for name in names] for record in passes], width=100)
    return "\n".join([table, *(f"Pass {record.k}: {record.reason}." for record in passes if record.reason)])


def format_table(names: list[str], rows: list[list[Any]], width: int) -> str:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for name, is_number in zip(names, _find_numeric_columns(names, rows), strict=True):
        table.add_column(
            Text(sanitize_text(name)), justify="right" if is_number else "left", no_wrap=is_number, overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(format_cell(cell)) for cell in row))
    buffer = io.StringIO()
    Console(file=buffer, width=width, color_system=None, force_jupyter=False).print(table)
    return "\n".join(line.rstrip() for line in buffer.getvalue().splitlines())


def format_html(view: ResultView, rows: pa.Table | None = None) -> str:
    """Format the first rows of the result, or of `rows` (a subset of it), as an HTML table."""
    preview = _fetch_preview(view, rows)

    def format_tag(name: str, cell: object, span: int = 1) -> str:
        align = "right" if isinstance(cell, int | float) else "left"
        return f'<{name} colspan="{span}" style="text-align:{align}">{html.escape(format_cell(cell))}</{name}>'

    head = "".join(format_tag("th", name) for name in preview.column_names)
    lines = ["".join(format_tag("td", cell) for cell in row) for row in preview.rows]
    if preview.explanations is not None:
        pairs = zip(lines, preview.explanations, strict=True)
        lines = [
            part
            for line, explanation in pairs
            for part in (line, format_tag("td", explanation, len(preview.column_names)))
        ]
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    notes = [
        _format_omitted_count(view, len(preview.rows)).strip(),
        *preview.caption,
        *build_summary_lines(view.description, view.table.rows),
    ]
    # These classes stop MathJax from parsing $ in a label.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
        f"<p>{'<br>'.join(html.escape(note) for note in notes if note)}</p></div>"
    )


def format_cell(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:,.0f}" if 1000 <= abs(cell) < 1e15 else f"{cell:#.3g}".rstrip(".")
    return "" if cell is None else sanitize_text(_format_itemset(cell) if isinstance(cell, list) else str(cell))


def _format_itemset(items: Sequence[object]) -> str:
    """Quote an item that contains a comma, to distinguish it from two items."""
    names = [json.dumps(name, ensure_ascii=False) if "," in name else name for name in map(str, items)]
    return "{" + ", ".join(names) + "}"


def _fetch_preview(view: ResultView, subset: pa.Table | None = None) -> _Preview:
    """Fetch the displayed columns: labels replace item codes, and the item columns are merged into one."""
    kind, head = view.kind, view.fetch_rows(PREVIEW_ROW_COUNT) if subset is None else subset.slice(0, PREVIEW_ROW_COUNT)
    cells = head.to_pydict()
    has_labels = view.description.has_labels
    for column in kind.item_columns if has_labels else ():
        cells[column] = cells.pop(f"{column}_label")
    titles = {}
    if kind.sides:
        itemset_texts = [
            " → ".join(map(_format_itemset, sides)) for sides in zip(*map(cells.get, kind.sides), strict=True)
        ]
        cells[kind.sides[0]] = cells.pop("label") if has_labels else itemset_texts
        titles = {kind.sides[0]: "rule" if len(kind.sides) > 1 else kind.sides[0]}
    explanations = cells.pop(EXPLANATION_COLUMN) if EXPLANATION_COLUMN in kind.columns else None
    names = [name for name in cells if name in view.description.per or name not in (*_HIDDEN_COLUMNS, *kind.sides[1:])]
    rows = [list(row) for row in zip(*(cells[name] for name in names), strict=True)]
    caption = explain_first_row(view.description, head.slice(0, 1).to_pylist()[0]) if rows else []
    return _Preview([titles.get(name, name) for name in names], rows, caption, explanations)


def _find_numeric_columns(names: list[str], rows: list[list[Any]]) -> list[bool]:
    return [
        bool(rows) and all(isinstance(row[index], int | float | None) for row in rows) for index in range(len(names))
    ]


def _fits_table_width(preview: _Preview, width: int) -> bool:
    widths = [
        max(len(format_cell(cell)) for cell in column)
        for column in zip(preview.column_names, *preview.rows, strict=True)
    ]
    numeric = _find_numeric_columns(preview.column_names, preview.rows)
    min_widths = [
        full_width if is_number else min(full_width, max(_MIN_TEXT_COLUMN_WIDTH, full_width // 3))
        for full_width, is_number in zip(widths, numeric, strict=True)
    ]
    return sum(min_widths) + 2 * (len(min_widths) - 1) <= width


def _format_paragraphs(preview: _Preview, width: int) -> str:
    """Format each row as a heading, its explanation and its metrics."""
    numeric, paragraphs = _find_numeric_columns(preview.column_names, preview.rows), []
    for index, row in enumerate(preview.rows):
        cells = list(zip(map(sanitize_text, preview.column_names), map(format_cell, row), numeric, strict=True))
        heading = "  ".join(text for _, text, is_number in cells if not is_number)
        metrics = {name: text for name, text, is_number in cells if is_number and text}
        rank_prefix = f"{metrics.pop('rank')}. " if "rank" in metrics else ""
        explanation = sanitize_text(preview.explanations[index]) if preview.explanations else ""
        pairs = "  ".join(f"{name}={text}" for name, text in metrics.items())
        for text, indent in ((rank_prefix + heading, ""), (explanation, "    "), (pairs, "    ")):
            paragraphs += textwrap.wrap(text, width, initial_indent=indent, subsequent_indent=indent or "  ")
    return "\n".join(paragraphs)


def _format_omitted_count(view: ResultView, shown_count: int) -> str:
    return f"\n... and {view.table.rows - shown_count:,} more" if view.table.rows > shown_count else ""
