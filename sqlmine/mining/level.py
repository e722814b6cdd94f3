"""The result of one pass: its frequent itemsets and its statistics."""

from dataclasses import dataclass, replace
from typing import Self

from sqlmine.templates.fragments import Sql, Table, TemplateParameter
from sqlmine.workspace import Workspace


@dataclass(frozen=True)
class Level:
    """L_k, with the columns of `sql/mining/frequent_items.sql`."""

    k: int
    table: Table
    #: Rows in the next candidate join, before the prune.
    join_size: int
    join_size_without_implied: int
    #: The number of itemsets whose last item is a perfect extension of their parent.
    implied_count: int
    #: Whether those itemsets are excluded from the join. The decoding step lists them and their supersets.
    skips_implied: bool = False

    @classmethod
    def from_table(cls, workspace: Workspace, k: int, table: Table) -> Self:
        ordered_pairs, without_implied, implied_count = workspace.fetch_integers(
            "mining/join_size", "as_written", frequent=table
        )
        return cls(k, table, ordered_pairs // 2, without_implied // 2, implied_count)

    def skip_implied(self) -> Self:
        return replace(self, skips_implied=True, join_size=self.join_size_without_implied)

    def select_extendable(self, workspace: Workspace, *columns: TemplateParameter, in_parallel: bool = False) -> Table:
        """`columns` of the itemsets that the next pass extends. `as_written` plans get no projection pushdown."""
        rows = (
            workspace.engine.select_in_parallel(self.table, [*columns, Sql("implied")])
            if in_parallel
            else self.table.name
        )
        select = "SELECT $columns FROM $rows AS f"
        if self.skips_implied:
            select += " WHERE NOT implied"
        return self.table.derive_table(workspace.render_sql(select, columns=columns, rows=rows))


@dataclass
class Pass:
    """A row of `.passes`."""

    k: int
    method: str
    candidates: int = 0
    frequent: int = 0
    estimated_rows: int | None = None
    actual_rows: int | None = None
    seconds: float = 0.0
    #: Candidates before the prune.
    joined: int = 0
    reason: str = ""
    plan: str = ""
