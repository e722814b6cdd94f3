"""What an engine that mines adds: `costs`, `create_temp_table`, and optional hooks that change no result."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import Any, ClassVar

from sqlmine.backends.costs import Costs
from sqlmine.backends.executor import Plan
from sqlmine.backends.writer import SqlWriter
from sqlmine.templates.fragments import Select, Sql, Table, TemplateParameter

_DEFAULT_MEMORY_BYTES = 4 << 30


class MiningMixin(SqlWriter):
    costs: ClassVar[Costs]
    #: Whether `register_function` is implemented.
    supports_functions: ClassVar[bool] = False
    memory_limit: int | None = None

    def create_temp_table(self, name: str, select: str, *, numbered: bool, plan: Plan) -> int:
        """Store `select` as a temp table and return its row count. `numbered` adds a unique integer `rowid`."""
        raise NotImplementedError

    def use_mining_settings(self) -> AbstractContextManager[None]:
        """Apply the session settings for mining, and restore the previous values afterwards."""
        return nullcontext()

    def select_in_parallel(self, table: Table, columns: TemplateParameter, slice_rows: int = 2048) -> Select:
        """Select `columns` of `table` in slices of at least `slice_rows`, so that all threads share the scan."""
        return Select(f"(SELECT {self._format_parameter(columns)} FROM {table.name})")

    def cluster_rows(self, select: Sql, column: str) -> Sql:
        """Order `select` for a large GROUP BY whose first key is `column`, if that is faster."""
        return select

    @cached_property
    def thread_count(self) -> int:
        """The number of threads that execute one statement."""
        return 1

    def get_memory_budget(self) -> int:
        """The bytes available to a counting plan."""
        return self.memory_limit or _DEFAULT_MEMORY_BYTES

    def register_function(self, name: str, function: Callable[..., Any], parameters: list[str], result: str) -> None:
        """Register a function of Arrow arrays as a SQL function, until `drop_all` removes it."""
        raise NotImplementedError

    def run_interruptibly[T](self, work: Callable[[], T]) -> T:
        """Call `work` inside a session, such that Ctrl-C cancels the running statement."""
        return work()

    @property
    def is_interrupted(self) -> bool:
        """Whether a Ctrl-C is pending."""
        return False
