"""The permanent tables of a database: name resolution, lineage and saving."""

import glob
import os
import re
import secrets
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePath
from typing import Literal

import sqlglot
from sqlglot import exp
lazy import pyarrow as pa

from sqlmine.backends.executor import Column
from sqlmine.backends.sharing import SharedConnection, get_lock
from sqlmine.backends.transactions import revert_on_error
from sqlmine.backends.writer import SqlWriter
from sqlmine.errors import InputError, suggest_choice
from sqlmine.templates.fragments import Sql
from sqlmine.templates.quoting import TableName

type Mode = Literal["create", "replace", "append"]
#: The column that identifies the run in a history table.
MINED_AT = "mined_at"


@dataclass(frozen=True)
class CatalogEntry:
    name: TableName
    #: None for a table. Empty for a view whose definition is hidden.
    view_sql: str | None = None
    comment: str | None = None
    is_temporary: bool = False
    #: The readable columns, if the role has only column-level grants.
    granted_columns: list[str] | None = None


@dataclass(frozen=True)
class StorageLineage:
    """The tables, views, files and directories that a set of rows is read from."""

    tables: tuple[TableName, ...] = ()
    files: tuple[str, ...] = ()

    def __add__(self, other: StorageLineage) -> StorageLineage:
        return StorageLineage(self.tables + other.tables, self.files + other.files)

    def contains_any(self, other: StorageLineage) -> bool:
        """Whether deleting all of these would delete any of `other`."""
        # A database's name changes with its file's, so it is left out of the comparison.
        if {name[-2:] for name in self.tables} & {name[-2:] for name in other.tables}:
            return True
        paths = set(map(_resolve_path, self.files))
        return bool(paths) and any(paths & {path, *path.parents} for path in map(_resolve_path, other.files))


def _resolve_path(file: str) -> PurePath:
    return PurePath(file) if "://" in file else Path(file).resolve()


class Catalog(ABC):
    def __init__(self, engine: SharedConnection) -> None:
        self.engine, self.quote = engine, engine.quote

    # Required methods

    @abstractmethod
    def get_entry(self, name: TableName) -> CatalogEntry | None: ...

    @abstractmethod
    def list_table_names(self) -> list[str]:
        """Tables and views, schema-qualified if they are not on the search path."""

    @abstractmethod
    def _write_table(self, name: TableName, select: str, comment: str, mode: Mode) -> None:
        """Write the rows of `select`, which runs on this catalog's engine, and `comment` atomically."""

    # Optional hooks

    def lock_for_save(self, name: TableName) -> AbstractContextManager[object]:
        """Serializes saves to `name`, from the look-up of the latest run to the commit. By default, in this process."""
        return get_lock(("save", name[-1].lower()))

    def get_storage(self, entry: CatalogEntry) -> StorageLineage:
        """The storage underneath a table, such as its partitions or its directory."""
        return StorageLineage()

    def get_plan_lineage(self, select: str) -> StorageLineage:
        """The tables and files in the query plan of `select`."""
        return StorageLineage()

    def get_routine_bodies(self, names: Collection[str]) -> list[str]:
        """The bodies of the user-defined functions and macros with these lower-case `names`."""
        return []

    def list_views(self) -> list[CatalogEntry]:
        """All views, if the database does not enforce their column dependencies."""
        return []

    def _list_referencing_tables(self, name: TableName) -> list[str]:
        """The other tables that have a foreign key to `name`."""
        return []

    # Name resolution and lineage

    def match_table(self, text: str) -> CatalogEntry | None:
        """The table or view that `text` names, by the dialect's rules for case and quotes."""
        names = dict.fromkeys([*self.quote.list_name_variants(text), (text,)])
        return next(filter(None, map(self.get_entry, names)), None)

    def find_table(self, text: str) -> CatalogEntry:
        if entry := self.match_table(text):
            return entry
        raise InputError(f"There is no table or view {text!r}. {suggest_choice(text, self.list_table_names())}")

    def get_query_lineage(self, sql: str) -> StorageLineage:
        """The lineage of `sql`, including views and routines. It may overestimate."""
        return _LineageTracer(self).trace_query(sql) + self.get_plan_lineage(sql)

    def get_table_lineage(self, entry: CatalogEntry) -> StorageLineage:
        return _LineageTracer(self).trace_table(entry) + self.get_plan_lineage(self.quote.quote_name(*entry.name))

    def get_storage_lineage(self, tables: Iterable[TableName]) -> StorageLineage:
        """Those of `tables` that exist, with their current storage, recursively."""
        return _LineageTracer(self, include_storage=True).trace_names(tables)

    def check_views(self, name: TableName, select: str) -> None:
        """Raise InputError if replacing the table `name` with `select` would drop or retype a column of a view.

        This is conservative: it rejects any change to a column that a view uses, even if the view would still run.
        """
        new_columns = self.engine.get_columns(select)
        old_columns = self.engine.get_columns(self.quote.quote_name(*name))
        lost_columns = [column.name for column in old_columns if column not in new_columns]
        for view in self.list_views() if lost_columns else ():
            used_columns = [column for column in lost_columns if self._may_use_column(view, column)]
            if used_columns and self._reads_table(view, name):
                cause = f"It uses the column {used_columns[0]!r}, which this result lacks or has in another type."
                raise build_broken_view_error(name, view, cause)

    def _reads_table(self, view: CatalogEntry, table: TableName) -> bool:
        return StorageLineage((table,)).contains_any(_LineageTracer(self).trace_table(view))

    def _may_use_column(self, view: CatalogEntry, column: str) -> bool:
        return _contains_identifier(view.view_sql or "", column)

    # Saving and loading

    def open_session(self) -> AbstractContextManager[None]:
        return self.engine.open_session()

    def save_table(self, name: TableName, engine: SharedConnection, select: Sql, comment: str, mode: Mode) -> None:
        """Atomically write the rows of `select`, which runs on `engine`, to the table `name`."""
        if engine.con is self.engine.con:
            self._write_table(name, select, comment, mode)
            return
        staging_view = f"{generate_name('staging')}_view"
        with self._drop_on_exit(staging_view), engine.open_session():  # The session's exit closes the stream.
            self._upload_rows(staging_view, engine.stream_batches(select))
            self._write_table(name, f"(SELECT * FROM {staging_view})", comment, mode)

    @contextmanager
    def _drop_on_exit(self, staging_table: str) -> Iterator[None]:
        with revert_on_error(lambda: self.engine.drop_temp_objects([staging_table])):
            yield
        self.engine.drop_temp_objects([staging_table])

    def _upload_rows(self, name: str, reader: pa.RecordBatchReader) -> None:
        self.engine.upload_rows(name, reader)

    def read_table(
        self, entry: CatalogEntry, engine: SharedConnection, columns: list[Column], mined_at: datetime | None
    ) -> Sql | pa.Table:
        """A saved table, or its run at `mined_at`: as SQL if `engine` has the same connection, else as Arrow."""
        rows = self.quote.quote_name(*entry.name)
        if mined_at:
            timestamp_sql = format_timestamp(self.engine, mined_at)
            rows = self.engine.render_sql(
                "SELECT * FROM $saved AS s WHERE mined_at = $mined_at", saved=rows, mined_at=timestamp_sql
            )
        return rows if engine.con is self.engine.con else self.engine.to_arrow(f"SELECT * FROM {rows} AS saved")

    def _insert_select(self, name: TableName, select: str, suffix: str = "") -> None:
        columns = ", ".join(self.quote.quote_name(column.name) for column in self.engine.get_columns(select))
        self.engine.fetch_all(
            f"INSERT INTO {self.quote.quote_name(*name)} ({columns}) SELECT * FROM {select} AS new_rows{suffix}"
        )

    def _set_comment(self, name: TableName, comment: str) -> None:
        self.engine.fetch_all(f"COMMENT ON TABLE {self.quote.quote_name(*name)} IS {self.quote.quote_text(comment)}")

    def _check_foreign_keys(self, name: TableName) -> None:
        if tables := self._list_referencing_tables(name):
            raise InputError(f"A foreign key of {tables[0]!r} refers to {name[-1]!r}, so it cannot be replaced.")


def generate_name(role: str) -> str:
    return f"sqlmine_{role}_{secrets.token_hex(4)}"


def build_broken_view_error(table: TableName, view: CatalogEntry, cause: str) -> InputError:
    return InputError(f"{table[-1]!r} is unchanged, as a replace would break the view {view.name[-1]!r}. {cause}")


def format_timestamp(engine: SqlWriter, value: datetime) -> Sql:
    return engine.render_sql("CAST($value AS TIMESTAMPTZ)", value=engine.quote.quote_text(value.isoformat(" ")))


def _contains_identifier(text: str, name: str) -> bool:
    """Whether `name` occurs in `text` as a whole word, other than in a function call."""
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?![\w(])", text, re.IGNORECASE))


class _LineageTracer:
    """Resolves a query or a table recursively to the tables and files that it reads."""

    def __init__(self, catalog: Catalog, include_storage: bool = False) -> None:
        self.catalog, self.include_storage = catalog, include_storage
        self._seen_tables: set[TableName] = set()
        self._seen_routines: set[str] = set()

    def trace_names(self, names: Iterable[TableName]) -> StorageLineage:
        entries = (self.catalog.get_entry(name) for name in names if name not in self._seen_tables)
        return sum(map(self.trace_table, filter(None, entries)), StorageLineage())

    def trace_table(self, entry: CatalogEntry) -> StorageLineage:
        if entry.name in self._seen_tables:
            return StorageLineage()
        self._seen_tables.add(entry.name)
        lineage = StorageLineage((entry.name,))
        if entry.view_sql:
            lineage += self.trace_query(entry.view_sql, entry.name[:-1])
        if self.include_storage:
            lineage += self.catalog.get_storage(entry) + self.catalog.get_plan_lineage(
                self.catalog.quote.quote_name(*entry.name)
            )
            lineage += self.trace_names(lineage.tables)
        return lineage

    def trace_query(self, sql: str, schema: TableName = ()) -> StorageLineage:
        """`schema` is the schema of the view that `sql` defines."""
        try:
            tree = sqlglot.parse_one(sql, read=self.catalog.quote.dialect)
        except sqlglot.errors.SqlglotError:
            return self._trace_text(sql)
        if isinstance(tree, exp.Command):
            return self._trace_text(sql)
        lineage = self._trace_routines(call.name for call in tree.find_all(exp.Anonymous))
        for table in tree.find_all(exp.Table):
            texts = [table.name, *(literal.name for literal in table.find_all(exp.Literal) if literal.is_string)]
            files = tuple(path for text in texts for path in _expand_glob(text))
            lineage += StorageLineage(files=files)
            if table.name:
                fold_case = self.catalog.quote.fold_case
                name = tuple(part.name if part.args.get("quoted") else fold_case(part.name) for part in table.parts)
                lineage += self._trace_name(name[-3:], schema)
            elif isinstance(table.this, exp.Anonymous) and not files:  # Such as query_table('lines').
                lineage += self._trace_text(
                    " ".join(node.name for node in table.this.find_all(exp.Literal, exp.Identifier))
                )
        return lineage

    def _trace_name(self, name: TableName, schema: TableName) -> StorageLineage:
        """In a view, a name may resolve in the view's schema instead of the search path."""
        qualified_name = (*schema[: max(len(schema) + 1 - len(name), 0)], *name)
        return self.trace_names(dict.fromkeys([name, qualified_name]))

    def _trace_routines(self, names: Iterable[str]) -> StorageLineage:
        new_names = {name.lower() for name in names} - self._seen_routines
        self._seen_routines |= new_names
        return sum(
            map(self._trace_text, self.catalog.get_routine_bodies(new_names) if new_names else ()), StorageLineage()
        )

    def _trace_text(self, text: str) -> StorageLineage:
        """For unparsable SQL, such as dynamic SQL in a procedure: every table and file name in `text`."""
        if not text:
            return StorageLineage()
        names = [
            name for name in self.catalog.list_table_names() if _contains_identifier(text, name.rpartition(".")[2])
        ]
        lineage = sum(map(self.trace_table, filter(None, map(self.catalog.match_table, names))), StorageLineage())
        files = tuple(path for literal in re.findall("'([^']*)'", text) for path in _expand_glob(literal))
        return lineage + StorageLineage(files=files) + self._trace_routines(re.findall(r'(\w+)"?\s*\(', text))


def _expand_glob(pattern: str) -> list[str]:
    """The absolute paths that match a string literal of a query."""
    paths = map(Path, glob.glob(os.path.expanduser(pattern), recursive=True))  # noqa: PTH111, PTH207
    return [str(path.absolute()) for path in paths]
