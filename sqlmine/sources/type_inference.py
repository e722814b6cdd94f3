"""Finds the notation of a text column: the format of numbers, dates or times that parses most of its cells."""

import re
import unicodedata
from dataclasses import dataclass, replace

from sqlmine.options import Options
from sqlmine.templates.fragments import NULL, Sql
from sqlmine.workspace import Workspace


@dataclass(frozen=True)
class Notation:
    sql_type: str
    #: The regular expression that a cell must match, and the DuckDB template that parses a cell `$x`.
    pattern: str
    template: str
    #: The argument that selects this notation, for error hints.
    argument: str = ""
    formats: tuple[str, ...] = ()

    def parse_unchecked(self, workspace: Workspace, cell: Sql) -> Sql:
        formats = {"formats": list(map(workspace.engine.quote.quote_text, self.formats))} if self.formats else {}
        return Sql(f"CAST({workspace.render_sql(self.template, x=cell, **formats)} AS {self.sql_type})")

    def parse_cell(self, workspace: Workspace, cell: Sql) -> Sql:
        """Like `parse_unchecked`, but NULL for a cell that does not match `pattern`."""
        pattern, value = workspace.engine.quote.quote_text(self.pattern), self.parse_unchecked(workspace, cell)
        template = "CASE WHEN regexp_full_match($x, $pattern) THEN $value END"
        return workspace.render_sql(template, x=cell, pattern=pattern, value=value)


@dataclass(frozen=True)
class InferredType:
    sql_type: str = "TEXT"
    value: Sql | None = None
    notation: Notation | None = None
    #: A cell that does not match the notation, or else one that two notations parse differently.
    invalid_value: str | None = None
    #: For an ambiguous cell: the argument that selects each of those notations.
    choices: tuple[str, ...] = ()

    @property
    def is_numeric(self) -> bool:
        return self.sql_type in ("BIGINT", "DOUBLE")


_CELL = Sql("x")
_INTEGER, _GROUPED = r"0|[1-9]\d{0,14}", r"[1-9]\d{{0,2}}([{}'\pZ]\d{{3}})+"
ISO_DATE, _ISO_TIME = r"\d{4}[-/]\d\d?[-/]\d\d?", r"[ T]\d\d?:\d\d(:\d\d(\.\d+)?)?"
_TIME_FORMATS = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p")
#: The formats that need no `date_format`, by their first separator.
_DATE_FORMATS = {
    "/": ("%d/%m/%Y", "%m/%d/%Y"),
    "-": ("%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y"),
    ".": ("%d.%m.%Y",),
    " ": ("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
}
DECIMAL_NOTATIONS = (
    Notation(
        "DOUBLE",
        rf"[+-]?(({_INTEGER}|{_GROUPED.format(',')})(\.\d*)?|\.\d+)([eE][+-]?\d+)?",
        "coalesce(TRY_CAST($x AS DOUBLE), TRY_CAST(regexp_replace($x, '[^-0-9.eE]', '', 'g') AS DOUBLE))",
        "decimal='.'",
    ),
    Notation(
        "DOUBLE",
        rf"[+-]?({_INTEGER}|{_GROUPED.format('.')})(,\d+)?",
        "TRY_CAST(replace(regexp_replace($x, '[^-0-9,]', '', 'g'), ',', '.') AS DOUBLE)",
        "decimal=','",
    ),
)
STANDARD_NOTATIONS = (
    Notation("BIGINT", r"[+-]?(0|[1-9]\d{0,17})", "TRY_CAST($x AS BIGINT)"),
    Notation("DATE", ISO_DATE, "TRY_CAST($x AS DATE)"),
    Notation("TIMESTAMP", f"{ISO_DATE}({_ISO_TIME})?", "TRY_CAST($x AS TIMESTAMP)"),
    Notation(
        "TIMESTAMP", rf"{ISO_DATE}{_ISO_TIME}(Z| UTC|[+-]\d\d(:?\d\d)?)", "timezone('UTC', TRY_CAST($x AS TIMESTAMPTZ))"
    ),
    Notation("TIME", r"\d\d?:\d\d.*", "try_strptime($x, [$formats])", formats=_TIME_FORMATS),
    Notation("BOOLEAN", "(?i)true|false", "TRY_CAST($x AS BOOLEAN)"),
)


def infer_type(workspace: Workspace, cells: Sql, column: Sql, options: Options) -> InferredType:
    """`cells` selects the non-null values of the expression `column` as `x`."""
    workspace.engine.check_values(cells)
    head = workspace.render_sql("SELECT * FROM $cells LIMIT 1000", cells=cells)
    sample = [cell for (cell,) in workspace.engine.fetch_all(head)]
    if not sample:
        return InferredType(value=NULL)
    example = next((cell for cell in sample if re.search(r"\d", cell)), sample[0])
    # The sample eliminates most notations before the full scan.
    counts = _count_matches(workspace, _list_notations(example, options), head)
    if matching := [notation for notation, (valid_count, _, _) in counts.items() if valid_count]:
        counts = _count_matches(workspace, matching, cells)
    best = max(counts, key=lambda notation: counts[notation][0])
    valid_count, invalid_count, invalid = counts[best]
    if valid_count < invalid_count or re.fullmatch(r"0\d+", invalid or ""):  # Plain text, or codes such as 007.
        return InferredType(invalid_value=invalid)
    inferred = InferredType(best.sql_type, best.parse_unchecked(workspace, column), best, invalid)
    ties = [n for n in counts if n.argument and (n.sql_type, counts[n][0]) == (best.sql_type, valid_count)]
    if len(ties) > 1:
        values = [notation.parse_cell(workspace, _CELL) for notation in ties]
        select = workspace.render_template("sources/ambiguous_cell", cells=cells, values=values)
        if ambiguous := workspace.engine.fetch_one(select)[0]:
            return replace(inferred, invalid_value=ambiguous, choices=tuple(n.argument for n in ties))
    return inferred


def _list_notations(example: str, options: Options) -> list[Notation]:
    """List the notations by priority. Numbers may have the currency symbol of the cell `example`, and no other."""
    symbol = next((character for character in example if unicodedata.category(character) == "Sc"), None)
    currency = rf"(\pZ*\x{{{ord(symbol):x}}}\pZ*)?" if symbol else ""
    prefix = f"[+-]?{currency}" if symbol else ""
    decimals = [n for n in DECIMAL_NOTATIONS if not options.decimal or repr(options.decimal) in n.argument]
    notations = [*STANDARD_NOTATIONS, *(replace(n, pattern=prefix + n.pattern + currency) for n in decimals)]
    if options.date_format:
        return _build_date_notations(options.date_format) + notations
    formats = _DATE_FORMATS.get(re.sub(r"\w", "", example)[:1], ())
    return notations + [notation for date_format in formats for notation in _build_date_notations(date_format)]


def _build_date_notations(date_format: str) -> list[Notation]:
    """Build the notation for `date_format`. If it has no time, add one that accepts a trailing time."""
    value = "make_timestamp(epoch_us(try_strptime($x, [$formats])))"
    template = f"CASE WHEN year({value}) >= 1000 THEN {value} END"  # %Y also accepts 26, as the year 26.
    notation = Notation("DATE", ".*", template, f"date_format={date_format!r}", (date_format,))
    if re.search("%-?[HITXc]", date_format):
        return [replace(notation, sql_type="TIMESTAMP" if re.search("%-?[dYyjxc]", date_format) else "TIME")]
    with_times = (date_format + separator + time for separator in (" ", ", ") for time in _TIME_FORMATS)
    return [notation, replace(notation, sql_type="TIMESTAMP", formats=(date_format, *with_times))]


def _count_matches(workspace: Workspace, notations: list[Notation], cells: Sql) -> dict[Notation, tuple[int, int, str]]:
    """Return (valid count, invalid count, an invalid cell) for each notation."""
    predicates = [Sql(f"{notation.parse_cell(workspace, _CELL)} IS NOT NULL") for notation in notations]
    select = workspace.render_template("sources/notation_counts", cells=cells, predicates=predicates)
    return dict(zip(notations, (row[1:] for row in sorted(workspace.engine.fetch_all(select))), strict=True))
