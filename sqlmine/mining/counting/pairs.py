"""Pass 2 of the hybrid: counts the co-occurring pairs without generating candidates."""

from functools import cached_property

from sqlmine.compiled.registry import should_compile
from sqlmine.compiled.support import BitmapIndex, PairCounter
from sqlmine.mining.baskets import Baskets
from sqlmine.mining.counting.context import PassContext
from sqlmine.mining.counting.pair_ranges import CodeRange, PairLayout, choose_layout
from sqlmine.mining.counting.plan import CountingPlan
from sqlmine.mining.counting.shared_pairs import find_shared_pairs
from sqlmine.templates import syntax
from sqlmine.templates.fragments import TRUE, Sql, Table, TemplateParameter
from sqlmine.workspace import Workspace

# A compiled function counts this many pairs in the time that a row passes through a join.
_COMPILED_PAIRS_PER_JOIN_ROW = 10


class Pairs(CountingPlan):
    name = method = "pairs"
    start_passes = (2, 2)

    @cached_property
    def layout(self) -> PairLayout:
        return choose_layout(self.workspace, self.baskets)

    def estimate_cost(self, context: PassContext) -> float:
        # The next pass must rescan the baskets, which a plan that stores C^k avoids.
        rescan_cost = self.baskets.pair_count * self.costs.probe / 2 if context.remaining_passes else 0
        return self.layout.cost + rescan_cost

    def count_pass(self, context: PassContext) -> Table:
        context.record.candidates, context.record.estimated_rows = context.candidate_count, self.baskets.pair_count
        with self.workspace.open_scope() as retained_tables:
            retained_tables.append(context.store_frequent(context.select_frequent(self._count_pairs(context))))
        return retained_tables[0]

    def _count_pairs(self, context: PassContext) -> Sql:
        context.record.reason += f"; {self.layout.description}"
        return _count_in_ranges(self.workspace, self.baskets, self.layout)


class CompiledPairs(Pairs):
    name = "compiled_pairs"
    is_compiled = True

    def estimate_cost(self, context: PassContext) -> float:
        # The next pass has to read the baskets again.
        read_count = 3 if context.remaining_passes else 1
        return self._estimate_block_cost() + read_count * (self.baskets.pair_count + 1) * self.costs.compiled_pair

    def count_pass(self, context: PassContext) -> Table:
        # Later passes need the blocks too, so create them outside this pass's scope.
        self.baskets.get_blocks(self.workspace)
        return super().count_pass(context)

    def _count_pairs(self, context: PassContext) -> Sql:
        return count_in_blocks(self.workspace, self.baskets)[0]


def count_pairs(workspace: Workspace, baskets: Baskets, length_weight: Sql | None = None) -> Sql:
    """Rows of (parent, item, count), which are two codes and their count, with every frequent pair among them.

    `length_weight` is an integer expression of a basket's `length`, below 2^14. It adds the column `weighted_count`,
    which is its sum over the pair's baskets. A basket of weight 0 counts toward no pair.
    """
    layout = choose_layout(workspace, baskets)
    saving = layout.cost - baskets.pair_count * workspace.engine.costs.compiled_pair
    if baskets.has_blocks(workspace) or should_compile(workspace, saving):
        return count_in_blocks(workspace, baskets, length_weight)[0]
    return _count_in_ranges(workspace, baskets, layout, length_weight)


def count_in_blocks(
    workspace: Workspace, baskets: Baskets, length_weight: Sql | None = None, stores_bitmaps: bool = False
) -> tuple[Sql, BitmapIndex | None]:
    """`count_pairs` by the compiled functions. Also returns C^2 if `stores_bitmaps` and it is small enough."""
    if (
        baskets.defers_blocks
        and not length_weight
        and (shared := find_shared_pairs(workspace, baskets, stores_bitmaps))
    ):
        return shared
    blocks, weights = baskets.get_blocks(workspace), list[int]()
    if length_weight:
        select = "SELECT $weight FROM range($count) AS r(length) ORDER BY length ASC"
        rows = workspace.fetch_all(select, weight=length_weight, count=max(baskets.length_counts) + 1)
        weights = [weight for (weight,) in rows]
    else:
        join_rows = baskets.pair_count // _COMPILED_PAIRS_PER_JOIN_ROW
        workspace.budget.check_work(join_rows, "Pass 2", "groups of ten pairs in baskets")
        if shared := find_shared_pairs(workspace, baskets, stores_bitmaps):
            return shared
    counter = PairCounter(workspace, blocks, baskets.pair_count, weights)
    return counter.count_frequent(baskets.min_count, stores_bitmaps)


def _count_in_ranges(
    workspace: Workspace, baskets: Baskets, layout: PairLayout, length_weight: Sql | None = None
) -> Sql:
    assert baskets.lists
    pair_tables: list[Table] = []
    for start in range(0, len(layout.ranges), layout.ranges_per_statement):
        ranges = layout.ranges[start : start + layout.ranges_per_statement]
        # With enough ranges to occupy all threads, the scan needs no slicing.
        source = (
            baskets.lists.name if len(ranges) > 1.5 * workspace.engine.thread_count else baskets.select_lists(workspace)
        )
        weighted = workspace.render_template(
            "mining/counting/pairs/weighted_baskets", baskets=source, weight=length_weight or 1
        )
        weighted_count = workspace.render_sql("CAST(sum(weight) AS BIGINT)") if length_weight else 0
        select = syntax.build_union(
            _count_range(workspace, weighted, code_range, baskets, weighted_count) for code_range in ranges
        )
        pair_tables.append(workspace.store_table("pairs", select, plan="in_array" if layout.in_array else "optimized"))
        workspace.budget.check_rows(sum(table.rows for table in pair_tables), "Pass 2", "pairs")
        if not layout.in_array and len(pair_tables) > 1:  # Hashed ranges have similar sizes, so extrapolate.
            workspace.budget.check_estimates(
                [table.rows * len(layout.ranges) for table in pair_tables], "Pass 2", "pairs"
            )
    return workspace.select_union(pair_tables)


def _count_range(
    workspace: Workspace, select: Sql, code_range: CodeRange, baskets: Baskets, weighted_count: TemplateParameter
) -> Sql:
    low, high, stride = code_range.codes.start, code_range.codes.stop, code_range.codes.step
    if baskets.max_group_items < baskets.items.rows:  # Any item's code identifies the basket's group.
        group_filter = "SELECT * FROM $baskets AS b WHERE list_at(items, 1) BETWEEN $low AND $high"
        select = workspace.render_sql(
            group_filter, baskets=select, low=max(low - baskets.max_group_items, 0), high=high + baskets.max_group_items
        )
    first_items = workspace.render_template(
        "mining/counting/pairs/first_items",
        baskets=select,
        low=low,
        high=high,
        span=high - low,
        matches_stride=workspace.render_sql("item % $stride = $low", stride=stride, low=low) if stride > 1 else TRUE,
    )
    counts = workspace.render_template(
        "mining/counting/pairs/count",
        first_items=workspace.engine.cluster_rows(first_items, "a"),
        weighted_count=weighted_count,
        width=code_range.width,
        min_count=baskets.min_count,
    )
    return workspace.render_template("mining/counting/pairs/unfold", counts=counts, width=code_range.width)
