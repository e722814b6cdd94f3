"""Perfect extensions: items that occur in every basket of an itemset, and so need no further counting."""

from collections import Counter
from math import comb
from typing import Literal

from sqlmine.mining.level import Level
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Sql, Table
from sqlmine.workspace import Workspace

#: Which subsets of an itemset's perfect extensions are listed: each one, the full set, or the empty set.
type ExtensionSubsets = Literal["each", "all", "none"]
# The subsets of up to this many perfect extensions already exceed any `max_rows`.
_MAX_ADDED_ITEMS = 64


class PerfectExtensions:
    def __init__(self, workspace: Workspace, listed: ExtensionSubsets = "each") -> None:
        self.workspace, self.listed = workspace, listed
        #: Rows of `sql/mining/perfect_extensions.sql`, for each k from the first that has any.
        self.tables: dict[int, Table] = {}

    def collect_extensions(self, levels: list[Level], is_final: bool = False) -> None:
        """A level's perfect extensions are known once the next level is, or if `is_final` says that none follows."""
        workspace = self.workspace
        next_levels = [*levels[1:], None] if is_final else levels[1:]
        for level, children in zip(levels, next_levels, strict=False):
            has_new_extensions = children is not None and children.skips_implied and children.implied_count > 0
            if level.k not in self.tables and (has_new_extensions or level.k - 1 in self.tables):
                empty = "SELECT id AS parent, i1, implied FROM $level AS s WHERE FALSE"
                child_table = (
                    children.table if children else Table(workspace.render_sql(empty, level=levels[0].table), 0)
                )
                select = workspace.render_template(
                    "mining/perfect_extensions",
                    extendable=level.select_extendable(workspace, Sql("id, parent")),
                    children=child_table,
                    last_item=syntax.get_item(children.k if children else 1),
                    inherited=self.get_table(levels, level.k - 1),
                )
                self.tables[level.k] = workspace.store_table(f"implied_{level.k}", select, plan="as_written")

    def get_table(self, levels: list[Level], k: int) -> Table:
        empty_select = "SELECT id, [i1] AS implied_items FROM $level AS s WHERE FALSE"
        return self.tables.get(k) or Table(self.workspace.render_sql(empty_select, level=levels[0].table), 0)

    def count_lengths(self, levels: list[Level]) -> Counter[int]:
        """The known frequent itemsets by length, including every subset of the collected perfect extensions."""
        lengths = count_stored_lengths(levels)
        if self.tables:
            size_select = "SELECT $k AS k, list_size(implied_items) AS size FROM $table AS e"
            sizes = syntax.build_union(
                self.workspace.render_sql(size_select, k=k, table=table) for k, table in self.tables.items()
            )
            histogram = self.workspace.fetch_all("SELECT k, size, count(*) FROM $sizes AS e GROUP BY 1, 2", sizes=sizes)
            for k, size, count in histogram:
                lengths.update(
                    {k + added: count * comb(size, added) for added in range(1, min(size, _MAX_ADDED_ITEMS) + 1)}
                )
        return lengths


def count_stored_lengths(levels: list[Level]) -> Counter[int]:
    return Counter(
        {level.k: level.table.rows - (level.implied_count if level.skips_implied else 0) for level in levels}
    )
