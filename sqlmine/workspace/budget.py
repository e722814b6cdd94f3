"""The row budget of a run. Plans and extensions check it before any large table or join."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from math import ceil, comb
from statistics import fmean

from sqlmine.backends import Engine
from sqlmine.errors import LimitError
from sqlmine.options import Options
from sqlmine.templates.fragments import Sql

#: A sentence, or the remedies for `Budget.format_error_hint`.
type ErrorHint = str | tuple[str, ...] | None

DEFAULT_MAX_ROWS = Options.max_rows
ITEMSET_ERROR_HINT = "Raise min_support or min_count, set max_length, or raise max_rows."
RULE_ERROR_HINT = ("raise min_confidence", "raise min_support", "lower max_consequent", "lower max_length")

# A row that passes through a join without being stored is far cheaper than a stored row.
_JOIN_ROWS_PER_STORED_ROW = 20
# Work that is linear in the source's size is always allowed.
_JOIN_ROWS_PER_SOURCE_ROW = 100
# A larger join runs in batches, which bounds its memory.
_BATCH_ROWS = 8_000_000
# An estimate is conclusive only if it is this factor above or below `max_rows`.
ESTIMATE_MARGIN = 3


@dataclass
class Budget:
    engine: Engine
    max_rows: int = DEFAULT_MAX_ROWS
    #: The error hint of a check that passes none.
    error_hint: str = ITEMSET_ERROR_HINT
    #: The source's row count, set by pass 1.
    source_row_count: int = 0
    #: The arguments that the running call takes.
    argument_names: Collection[str] = ()

    def format_error_hint(self, *remedies: str) -> str:
        """Each remedy ends in an argument name, and is omitted unless the call takes that argument."""
        usable = [remedy for remedy in remedies if remedy.split()[-1] in self.argument_names]
        return f"{', '.join(usable)}, or raise max_rows.".removeprefix(", or ").capitalize()

    def check_rows(self, rows: int, stage: str, unit: str, hint: ErrorHint = None) -> None:
        """Raise LimitError if `rows`, a lower bound on a table's size, exceeds `max_rows`."""
        if rows > self.max_rows:
            raise self._create_limit_error(f"{stage}: at least {_format_count(rows)} {unit}", hint)

    def check_estimates(self, estimates: Sequence[float], stage: str, unit: str, hint: ErrorHint = None) -> None:
        """Raise LimitError if all independent `estimates` exceed `max_rows` by a margin, so one outlier cannot."""
        if fmean(estimates) > ESTIMATE_MARGIN * self.max_rows and min(estimates) > ESTIMATE_MARGIN / 2 * self.max_rows:
            rounded = int(float(f"{fmean(estimates):.2g}"))
            raise self._create_limit_error(f"{stage}: a sample shows {_format_count(rounded)} {unit} or more", hint)

    def check_selects(
        self, parts: Sequence[Sql], upper_bound: int, stage: str, unit: str, hint: ErrorHint = None
    ) -> None:
        """If `upper_bound` exceeds `max_rows`, count the rows of `parts` up to the limit and check them.

        The parts have similar sizes, so the first few are usually conclusive.
        """
        if upper_bound <= self.max_rows:
            return
        limited_count = "SELECT count(*) FROM (SELECT 1 AS one FROM $rows AS r LIMIT $limit) AS limited"
        counts: list[int] = []
        for part in parts:
            select = self.engine.render_sql(limited_count, rows=part, limit=self.max_rows - sum(counts) + 1)
            counts.append(int(self.engine.fetch_one(select)[0]))
            self.check_rows(sum(counts), stage, unit, hint)
            if len(counts) > 1:
                estimates = [count * len(parts) for count in counts]
                self.check_estimates(estimates, stage, unit, hint)
                if max(estimates) * ESTIMATE_MARGIN < self.max_rows:
                    return

    def check_work(self, join_rows: int, stage: str, unit: str, hint: ErrorHint = None) -> None:
        """Raise LimitError if `join_rows`, the rows that pass through a join, exceed the work limit."""
        if join_rows > max(
            max(self.max_rows, DEFAULT_MAX_ROWS // 100) * _JOIN_ROWS_PER_STORED_ROW,
            self.source_row_count * _JOIN_ROWS_PER_SOURCE_ROW,
        ):
            raise self._create_limit_error(f"{stage}: {_format_count(join_rows)} {unit} exceed the work limit", hint)

    @contextmanager
    def limit_rows(self, max_rows: int) -> Iterator[None]:
        previous, self.max_rows = self.max_rows, min(self.max_rows, max_rows)
        try:
            yield
        finally:
            self.max_rows = previous

    def split_into_batches(self, rows: Sql, key: Sql, join_size: int) -> list[Sql]:
        """Partition `rows`, whose join has `join_size` rows, so that each part joins to about `_BATCH_ROWS`."""
        return self.partition_rows(rows, key, ceil(join_size / _BATCH_ROWS))

    def partition_rows(self, rows: Sql, key: Sql, count: int) -> list[Sql]:
        """Partition `rows` into `count` parts by a hash of the integer `key`."""
        part = "SELECT * FROM $rows AS r WHERE ((item_key($key) >> 20) & 1048575) % $count = $n"
        if count <= 1:
            return [rows]
        return [self.engine.render_sql(part, rows=rows, key=key, count=count, n=n) for n in range(count)]

    @cached_property
    def memory_bytes(self) -> int:
        return self.engine.get_memory_budget()

    def _create_limit_error(self, cause: str, hint: ErrorHint) -> LimitError:
        sentence = self.format_error_hint(*hint) if isinstance(hint, tuple) else hint
        return LimitError(f"{cause}, and max_rows is {self.max_rows:,}. {sentence or self.error_hint}")


def _format_count(rows: int) -> str:
    return f"{rows:,}" if rows < 10**18 else f"2^{rows.bit_length() - 1}"


def count_subsets(item_count: int, max_length: int | None) -> int:
    """The number of non-empty subsets of `item_count` items with at most `max_length` elements."""
    if max_length is None or max_length >= item_count:
        return (1 << item_count) - 1
    return sum(comb(item_count, size) for size in range(1, min(max_length, 64) + 1))
