"""A source as a table of named columns, before its layout is known."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from sqlmine.backends import Column
from sqlmine.errors import InputError, suggest_choice
from sqlmine.templates.fragments import Sql
from sqlmine.templates.quoting import TableName


@dataclass(frozen=True)
class Origin:
    """The tables and files that a run reads, which `.save` and `.write` must not overwrite."""

    tables: tuple[TableName, ...] = ()
    files: tuple[str, ...] = ()
    #: The name of the source, if it is a table or a view.
    name: str | None = None
    #: Summary notes about skipped input.
    notes: tuple[str, ...] = ()

    def __add__(self, other: Origin) -> Origin:
        return Origin(self.tables + other.tables, self.files + other.files, self.name, self.notes + other.notes)


@dataclass(frozen=True)
class SourceTable:
    from_clause: Sql
    columns: list[Column]
    #: The original column names. An engine may rename those that differ only in case.
    labels: list[str]
    origin: Origin = field(default_factory=Origin)
    #: Whether a second scan is cheap and gives the same rows.
    rereadable: bool = False
    #: The layout, if the type of the source determines it.
    layout: str | None = None
    #: The default `tid` columns, such as the named index of a DataFrame.
    index: tuple[str, ...] = ()
    #: Columns that were read as text, and may hold numbers or dates.
    untyped: Sequence[Column] = ()
    #: For delimited files only: the separator, and the first raw rows including titles.
    separator: str | None = None
    head: Sequence[Sequence[str]] = ()
    #: Columns that a snapshot keeps for later calls. They hold no items.
    reserved: Sequence[Column] = ()
    #: For a snapshot only: the columns that `from_clause` has.
    stored: Sequence[Column] | None = None

    def find_column(self, name: str) -> Column | None:
        """Find a column by case-insensitive name, or else by 1-based position."""
        named = list(zip(self.labels, self.columns, strict=True))
        matches = [c for label, c in named if label == name] or [
            c for label, c in named if normalize_name(label) == normalize_name(name)
        ]
        if len(matches) > 1:
            raise InputError(f"The source has {len(matches)} columns named {name!r}. Rename all but one.")
        if not matches and is_position(name):
            matches = self.columns[int(name) - 1 :]
        return matches[0] if matches else None

    def require_column(self, name: str, argument: str) -> Column:
        if column := self.find_column(name):
            return column
        hint = suggest_choice(name, self.labels) + (f" {_NO_HEADER_HINT}" if self.separator else "")
        raise InputError(f"The source has no column {name!r} for {argument}. {hint}")

    def get_label(self, column: Column) -> str:
        return self.labels[self.columns.index(column)]


_NO_HEADER_HINT = "If the file has no header, pass header=False (--no-header) and columns by position, from 1."


def normalize_name(name: str) -> str:
    return name.strip().casefold()


def is_position(name: str) -> bool:
    return bool(re.fullmatch("[1-9][0-9]*", name))


def build_layout_error(problem: str, first_rows: Iterable[Sequence[object]], is_file: bool) -> InputError:
    header_hint = f"{_NO_HEADER_HINT} " if is_file else ""
    table = "\n".join("  " + " | ".join(str(cell)[:30] for cell in row[:8]) for row in first_rows)
    return InputError(
        f"{problem} Pass tid= and item= (--tid, --item) for a row per basket and item, or layout= (--layout)"
        f" as 'baskets', 'onehot' or 'categorical'. {header_hint}It starts:\n{table}"
    )
