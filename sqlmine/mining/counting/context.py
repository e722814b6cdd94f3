"""The state of one pass that plans read: its lazily generated candidates and their statistics."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from sqlmine.mining.baskets import Baskets
from sqlmine.mining.candidates import CandidateBatches
from sqlmine.mining.level import Level, Pass
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Select, Sql, Table, TemplateParameter
from sqlmine.workspace import Workspace

# The offset between the first ids of consecutive candidate batches.
_IDS_PER_BATCH = 1 << 48


@dataclass(frozen=True)
class ParentStatistics:
    """Statistics of the parents: the itemsets of L_(k-1) that candidates are joined from."""

    #: The row count of their C^(k-1).
    tidlist_rows: int
    #: The sum of the support counts of their distinct first items.
    projection_rows: int
    #: The mean support count of a candidate's first item.
    mean_bitmap_bits: int


@dataclass(frozen=True)
class Batch:
    """A stored part of C_k."""

    workspace: Workspace
    table: Table
    first_id: int

    def select_columns(self, *columns: TemplateParameter) -> Table:
        """`id` and `columns`."""
        row_id = self.workspace.render_sql("rowid + $first", first=self.first_id) if self.first_id else Sql("rowid")
        select = "SELECT $id AS id, $columns FROM $batch AS c"
        return self.table.derive_table(self.workspace.render_sql(select, id=row_id, columns=columns, batch=self.table))


@dataclass
class PassContext:
    workspace: Workspace
    baskets: Baskets
    previous: Level
    record: Pass
    #: The maximum number of later passes.
    remaining_passes: float
    generate_candidates: Callable[[], CandidateBatches]
    #: The number of frequent itemsets that earlier passes have stored.
    stored_rows: int = 0
    #: Whether the plan reads only the parent and the items of a candidate.
    has_narrow_candidates: bool = False
    _stored_parents: Table | None = None

    @property
    def k(self) -> int:
        return self.previous.k + 1

    @cached_property
    def batches(self) -> CandidateBatches:
        batches = self.generate_candidates()
        self.workspace.budget.check_selects(batches.selects, batches.max_rows, f"Pass {self.k}", "candidates")
        return batches

    @cached_property
    def first_batch(self) -> Batch:
        return self._store_batch(0)

    @property
    def candidate_count(self) -> int:
        """The size of C_k; an estimate where there are several batches."""
        return self.previous.join_size if self.k == 2 else self.first_batch.table.rows * len(self.batches.selects)

    @property
    def is_empty(self) -> bool:
        """Whether the prune leaves no candidate."""
        return self.k > 2 and not self.candidate_count and len(self.batches.selects) == 1

    @property
    def parents(self) -> Table:
        """The itemsets of L_(k-1) whose tidlists this pass needs."""
        if self._stored_parents:
            return self._stored_parents
        extendable = self.previous.select_extendable(self.workspace, Sql("id, count"), syntax.get_items(self.k - 1))
        if self.k == 2 or len(self.batches.selects) > 1:
            return extendable
        select = self.workspace.render_template(
            "mining/counting/parents", frequent=extendable, candidates=self.first_batch.table
        )
        return extendable.derive_table(select)

    @cached_property
    def parent_statistics(self) -> ParentStatistics:
        self._stored_parents = self.workspace.store_table("parents", self.parents.name, plan="as_written")
        values = self.workspace.fetch_integers(
            "mining/counting/parent_statistics",
            "as_written",
            parents=self._stored_parents,
            frequent_items=self.baskets.frequent_items.table,
        )
        return ParentStatistics(*values)

    def count_batches(self, count_batch: Callable[[Batch], Select]) -> Table:
        """Store L_k. `count_batch` selects the frequent itemsets among one batch of candidates."""
        workspace, parts = self.workspace, list[Table]()
        for batch_index in range(len(self.batches.selects)):
            batch = self._store_batch(batch_index) if batch_index else self.first_batch
            parts.append(self.store_frequent(count_batch(batch)))
            self.record.candidates += batch.table.rows
            workspace.drop_tables(batch.table)
            workspace.budget.check_rows(
                self.stored_rows + sum(part.rows for part in parts), f"Pass {self.k}", "itemsets"
            )
        workspace.drop_tables(self._stored_parents)
        return workspace.merge_tables(f"frequent_{self.k}", parts)

    def store_frequent(self, select: Sql) -> Table:
        return self.workspace.store_table(f"frequent_{self.k}", select, plan="as_written")

    def select_frequent(self, counts: Sql, first_id: int = 0) -> Select:
        """The rows of L_k among `counts`, which has rows of (parent, item, count)."""
        return self.workspace.render_template(
            "mining/counting/frequent_extensions",
            counts=counts,
            previous=self.previous.table,
            # Row numbering is single-threaded, so a pair's id is computed from its two codes.
            id=self.workspace.render_sql(
                "n.parent * 4294967296 + n.item" if self.k == 2 else "$first + row_id()", first=first_id
            ),
            items=syntax.get_items(self.k - 1, "p"),
            new_item=syntax.get_item(self.k),
        )

    def _store_batch(self, batch_index: int) -> Batch:
        select: Sql = self.batches.selects[batch_index]
        if self.has_narrow_candidates:
            select = self.workspace.render_sql(
                "SELECT parent, $items FROM $all AS c", items=syntax.get_items(self.k), all=select
            )
        table = self.workspace.store_table(f"candidates_{self.k}", select, numbered=True, plan="as_written")
        return Batch(self.workspace, table, batch_index * _IDS_PER_BATCH)
