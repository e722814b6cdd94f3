"""Owns a run's temp tables."""

import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from typing import Any, Concatenate

from sqlmine.backends import Engine, Plan
from sqlmine.errors import EngineError, SqlmineError
from sqlmine.templates.fragments import Select, Sql, Table, TemplateParameter
from sqlmine.templates.syntax import build_union
from sqlmine.workspace.budget import DEFAULT_MAX_ROWS, Budget
from sqlmine.workspace.progress import Progress

_ALL_COLUMNS = Sql("*")


class Workspace:
    def __init__(
        self,
        engine: Engine,
        max_rows: int = DEFAULT_MAX_ROWS,
        progress: Progress | None = None,
        compiled: bool | None = None,
    ) -> None:
        #: Whether statements call the compiled functions. None leaves that to the cost estimates.
        self.compiled = compiled if engine.supports_functions else False
        self.engine = engine
        self.budget = Budget(engine, max_rows)
        self.progress = progress or Progress()
        self.render_template = engine.render_template
        self.render_sql = engine.render_sql
        self.add_alias = engine.add_alias
        self._prefix = f"sqlmine_{secrets.token_hex(4)}"
        self._name_count = 0
        self._live_names: list[str] = []
        self._protected_names: set[str] = set()

    def store_table(self, label: str, select: Sql, *, numbered: bool = False, plan: Plan = "optimized") -> Table:
        """Create a temp table from `select`, which is a parenthesized SELECT or a table name."""
        name = self._reserve_name(label)
        select = select if isinstance(select, Select) else self.render_sql("SELECT * FROM $rows AS r", rows=select)
        return Table(name, self.engine.create_temp_table(name, select, numbered=numbered, plan=plan))

    def materialize_template(self, file: str, /, **parameters: TemplateParameter) -> Table:
        """Store the result of one file of `sql/` under its name."""
        return self.store_table(file.rpartition("/")[2], self.render_template(file, **parameters))

    def select_union(self, tables: Iterable[Sql | Table], columns: Sql = _ALL_COLUMNS) -> Sql:
        selects = [self.render_sql("SELECT $columns FROM $table AS t", columns=columns, table=x) for x in tables]
        return selects[0] if len(selects) == 1 else build_union(selects)

    def merge_tables(self, label: str, parts: list[Table]) -> Table:
        """Replace `parts`, which have the same columns, with their union."""
        if len(parts) == 1:
            return parts[0]
        combined = self.store_table(label, self.select_union(parts))
        self.drop_tables(*parts)
        return combined

    def upload_rows(self, rows: Any) -> Sql:
        name = self._reserve_name("view")
        self.engine.upload_rows(name, rows)
        return name

    def register_function(self, label: str, function: Callable[..., Any], parameters: list[str], result: str) -> Sql:
        name = self._reserve_name(f"{label}_function")
        self.engine.register_function(name, function, parameters, result)
        return name

    def find_function(self, label: str) -> Sql | None:
        return next((Sql(name) for name in self._live_names if name.endswith(f"_{label}_function")), None)

    def fetch_one(self, text: str, /, **parameters: TemplateParameter) -> tuple[Any, ...]:
        """The single row of an inline query."""
        return self.engine.fetch_one(self.render_sql(text, **parameters))

    def fetch_all(self, text: str, /, **parameters: TemplateParameter) -> list[tuple[Any, ...]]:
        return self.engine.fetch_all(self.render_sql(text, **parameters))

    def fetch_integers(self, file: str, plan: Plan = "optimized", /, **parameters: TemplateParameter) -> list[int]:
        """The single row of a file of `sql/` with integer columns. NULL becomes 0."""
        return [int(number or 0) for number in self.engine.fetch_one(self.render_template(file, **parameters), plan)]

    def drop_tables(self, *tables: Table | None) -> None:
        droppable = self.get_table_names() - self._protected_names
        self._drop_names([table.name for table in tables if table is not None and table.name in droppable])

    def get_table_names(self) -> set[str]:
        return set(self._live_names)

    @contextmanager
    def open_scope(self, is_isolated: bool = False) -> Iterator[list[Table]]:
        """Drops every table created inside, also on error, except those appended to the yielded list.

        With `is_isolated`, `drop_tables` ignores the tables that existed before the scope.
        """
        existing_names, protected_names = self.get_table_names(), self._protected_names
        self._protected_names = existing_names if is_isolated else protected_names
        retained_tables: list[Table] = []
        try:
            yield retained_tables
            self.drop_tables_except(existing_names | {table.name for table in retained_tables})
        except BaseException:
            # Report the original error. A rollback or a lost connection drops the remaining tables.
            with suppress(SqlmineError):
                self.drop_tables_except(existing_names)
            raise
        finally:
            self._protected_names = protected_names

    def transfer_tables(self, tables: list[Table], owner: Workspace) -> None:
        """Make `owner`, which is on the same connection, responsible for dropping `tables`."""
        names = {table.name for table in tables}
        owner._live_names += names
        self._live_names = [name for name in self._live_names if name not in names]

    def close(self) -> None:
        """Drop every table, and release the connection."""
        # The temp tables of a closed or lost connection are already dropped.
        with suppress(EngineError), self.engine.open_session():
            self.drop_tables_except(set())
        self.engine.release_connection()

    def drop_tables_except(self, names: set[str]) -> None:
        self._drop_names([name for name in reversed(self._live_names) if name not in names])

    def _drop_names(self, names: list[str]) -> None:
        self.engine.drop_temp_objects(names)
        self._live_names = [name for name in self._live_names if name not in names]

    def _reserve_name(self, label: str) -> Sql:
        """A name is recorded before its statement runs, so that an interrupt cannot leak a table."""
        self._name_count += 1
        self._live_names.append(f"{self._prefix}_{self._name_count}_{label}")
        return Sql(self._live_names[-1])


def drop_intermediate_tables[**P](
    function: Callable[Concatenate[Workspace, P], Table],
) -> Callable[Concatenate[Workspace, P], Table]:
    """A decorator that drops every table that `function` creates, except the one that it returns."""

    @wraps(function)
    def call_in_scope(workspace: Workspace, /, *arguments: P.args, **keywords: P.kwargs) -> Table:
        with workspace.open_scope() as retained_tables:
            retained_tables.append(function(workspace, *arguments, **keywords))
        return retained_tables[0]

    return call_in_scope
