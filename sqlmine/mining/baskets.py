"""Pass 1: encodes items as small integers, and each basket as a list of those codes."""

from dataclasses import dataclass
from math import comb

from sqlglot import exp

from sqlmine.compiled.blocks import Blocks, NumberedRows, encode_blocks, number_baskets, shift_code
from sqlmine.compiled.registry import should_compile
from sqlmine.mining.item_codes import assign_item_codes
from sqlmine.mining.item_counts import ItemCounts
from sqlmine.mining.level import Level
from sqlmine.options import BASELINES, Options
from sqlmine.sources.basket_cache import BasketCache
from sqlmine.templates import syntax
from sqlmine.templates.fragments import TRUE, Sql, Table
from sqlmine.workspace import Workspace

# Nanoseconds that the compiled functions save per source row, in passes 1 and 2 alone.
_SAVING_PER_ROW = 150
# Above these pair counts, in total and per row, a search for a long frequent itemset precedes pass 2.
_HIGH_PAIR_COUNT, _PAIRS_PER_ROW, _COMPILED_PAIRS_PER_ROW = 100_000_000, 50, 300


@dataclass
class Baskets:
    """The encoded baskets, as lists for built-in SQL, as blocks for the compiled functions, or as both."""

    items: Table
    frequent_items: Level
    #: The basket count for each basket length.
    length_counts: dict[int, int]
    #: The lowest `min_count` of any group.
    min_count: int
    #: The largest item count of a group. Two codes in one basket differ by less than this.
    max_group_items: int
    lists: Table | None = None
    _blocks: Blocks | None = None
    cache: BasketCache | None = None
    #: Whether `get_blocks` has yet to recode the cached blocks. Until then, the lengths are those of a lower threshold.
    defers_blocks: bool = False
    _transaction_items: Table | None = None

    @property
    def basket_count(self) -> int:
        return sum(self.length_counts.values())

    @property
    def occurrence_count(self) -> int:
        return sum(length * count for length, count in self.length_counts.items())

    @property
    def pair_count(self) -> int:
        return sum(comb(length, 2) * count for length, count in self.length_counts.items())

    @property
    def size_biased_length(self) -> float:
        """The mean basket length, with each basket weighted by its length."""
        return 1 + 2 * self.pair_count / self.occurrence_count

    @property
    def has_many_pairs(self) -> bool:
        pairs_per_row = _COMPILED_PAIRS_PER_ROW if self._blocks or self.defers_blocks else _PAIRS_PER_ROW
        return self.pair_count > min(
            max(_HIGH_PAIR_COUNT, pairs_per_row * self.occurrence_count), pairs_per_row * _HIGH_PAIR_COUNT // 5
        )

    def select_lists(self, workspace: Workspace) -> Sql:
        """Rows of (id, items)."""
        assert self.lists
        return workspace.engine.select_in_parallel(self.lists, Sql("rowid AS id, items"))

    def get_transaction_items(self, workspace: Workspace) -> Table:
        """The baskets as the plain table of (tid, item) that the paper's algorithms read."""
        if self._transaction_items is None or self._transaction_items.name not in workspace.get_table_names():
            self._transaction_items = workspace.store_table(
                "transaction_items", self._select_transaction_items(workspace)
            )
        return self._transaction_items

    def _select_transaction_items(self, workspace: Workspace) -> Sql:
        return workspace.render_sql(
            "SELECT id AS tid, unnest(items) AS item FROM $baskets AS b", baskets=self.select_lists(workspace)
        )

    def has_blocks(self, workspace: Workspace) -> bool:
        is_stored = self._blocks is not None and self._blocks.tables[0].name in workspace.get_table_names()
        return is_stored or bool(self.cache and self.cache.blocks)

    def get_blocks(self, workspace: Workspace) -> Blocks:
        if self._blocks and self._blocks.tables[0].name in workspace.get_table_names():
            return self._blocks
        if self.cache and self.cache.blocks:
            self._blocks = self.cache.blocks.recode_items(workspace, self.cache.items, self.items)
            self.length_counts, self.defers_blocks = self._blocks.count_lengths(workspace), False
        else:
            select = "SELECT tid AS basket, $code AS code FROM $rows AS l"
            code = shift_code(exp.column("item"), self.items.rows)
            rows = NumberedRows(
                workspace.render_sql(select, code=code, rows=self._select_transaction_items(workspace)),
                self.basket_count,
            )
            self._blocks = encode_blocks(workspace, rows, self.occurrence_count, self.items.rows)
        return self._blocks


def cast_item_code(items: Table, code: exp.Expr) -> exp.Expr:
    """Cast `code` to the element type of basket lists. A two-byte type makes pass 2 about 10% faster."""
    return syntax.build_call("as_short_code" if items.rows < 1 << 16 else "as_code", code)


def encode_baskets(
    workspace: Workspace,
    item_counts: ItemCounts,
    options: Options,
    predicate: Sql = TRUE,
    needs_lists: bool = False,
    may_defer: bool = False,
) -> Baskets:
    """`predicate` filters on `item`. Unless `needs_lists`, large data is encoded directly into blocks.

    With `may_defer`, cached blocks are recoded only on demand, since cached pairs may make them unnecessary.
    """
    is_baseline = options.algorithm in BASELINES
    selected = workspace.render_template(
        "mining/items",
        item_counts=item_counts.item_counts,
        groups=item_counts.groups,
        min_count=1 if is_baseline else Sql("g.min_count"),  # The baselines keep infrequent items.
        predicate=predicate,
    )
    # Codes ascend with frequency, so an itemset's first item is its least frequent, and has the smallest projection.
    is_by_label = is_baseline or options.candidates == "extend"
    items = assign_item_codes(workspace, selected, Sql("grp, item" if is_by_label else "grp, occurrences, item"))
    row_count, min_count, width = workspace.fetch_integers("mining/item_totals", items=items)
    needs_lists = needs_lists or not options.packed or bool(options.switch_pass) or not row_count
    lists = blocks = None
    cache = None if is_by_label or needs_lists or workspace.compiled is False else item_counts.get_cache()
    is_cached = bool(cache and cache.blocks)
    if not (is_cached or needs_lists) and should_compile(workspace, row_count * _SAVING_PER_ROW):
        blocks = _store_blocks(workspace, item_counts, items, row_count)
    if cache and is_cached:
        lengths = cache.pairs.length_counts if cache.pairs else {}
        select = "SELECT i.code, c.count FROM $items AS i JOIN $cached_items AS c ON c.item = i.item"
        counts: Sql = workspace.render_sql(select, items=items, cached_items=cache.items)
    elif blocks:
        lengths = blocks.count_lengths(workspace)
        counts = workspace.render_template(
            "compiled/item_supports", items=items, duplicates=blocks.select_duplicates(workspace)
        )
    else:
        lists = _store_lists(workspace, item_counts, items)
        lengths = dict(
            workspace.fetch_all("SELECT list_size(items), count(*) FROM $baskets AS b GROUP BY 1", baskets=lists)
        )
        if options.algorithm in ("apriori", "apriori_tid"):
            unnested = workspace.render_sql("SELECT unnest(items) AS item FROM $baskets AS b", baskets=lists)
            frequent = workspace.render_template(
                "apriori/frequent_items", transaction_items=unnested, min_count=min_count
            )
            counts = workspace.render_sql("SELECT i1 AS code, count FROM $frequent AS f", frequent=frequent)
        elif row_count == sum(length * count for length, count in lengths.items()):  # No duplicates.
            counts = workspace.render_sql("SELECT code, occurrences AS count FROM $items AS i", items=items)
        else:
            counts = workspace.render_template("mining/item_supports", items=items, baskets=lists)
    frequent_items = workspace.materialize_template(
        "mining/frequent_items", items=items, counts=counts, min_count=Sql("i.min_count")
    )
    if item_counts.transaction_items.per_names:
        level = Level.from_table(workspace, 1, frequent_items)
    else:
        join_size = comb(frequent_items.rows, 2)
        level = Level(1, frequent_items, join_size, join_size, implied_count=0)
    baskets = Baskets(items, level, lengths, min_count, width, lists, blocks, cache, defers_blocks=is_cached)
    has_cached_pairs = may_defer and cache and cache.pairs and cache.pairs.min_count <= min_count
    if is_cached and (not has_cached_pairs or baskets.has_many_pairs):
        baskets.get_blocks(workspace)
    if not lists and baskets.has_many_pairs and options.max_length != 1:
        baskets.lists = _store_lists(workspace, item_counts, items)
    return baskets


def create_basket_cache(workspace: Workspace, item_counts: ItemCounts) -> tuple[BasketCache, dict[int, int]]:
    """Encode the baskets with all of their items. Also returns the basket count for each basket length."""
    with workspace.open_scope() as retained_tables:
        baskets = encode_baskets(workspace, item_counts, Options(max_length=1))
        select = "SELECT f.id AS code, i.item, f.count FROM $items AS i JOIN $frequent AS f ON f.i1 = i.code"
        items = workspace.store_table(
            "items", workspace.render_sql(select, items=baskets.items, frequent=baskets.frequent_items.table)
        )
        blocks = baskets.get_blocks(workspace) if baskets.has_blocks(workspace) else None
        retained_tables += [items, *(blocks.tables if blocks else ())]
    cache = BasketCache(workspace, item_counts.rows, item_counts.groups, item_counts.item_counts, items.name, blocks)
    return cache, baskets.length_counts


def _select_encoded_rows(workspace: Workspace, item_counts: ItemCounts, items: Table, code: exp.Expr) -> Sql:
    return workspace.render_template(
        "mining/encoded_rows",
        transaction_items=item_counts.rows,
        items=items,
        code=code,
        same_item=item_counts.build_join_condition(item_counts.get_item_columns("l"), "i"),
        has_tid=item_counts.transaction_items.has_tid,
        basket_key=item_counts.get_basket_columns("l"),
    )


def _store_lists(workspace: Workspace, item_counts: ItemCounts, items: Table) -> Table:
    rows = _select_encoded_rows(workspace, item_counts, items, cast_item_code(items, exp.column("code", "i")))
    lists = workspace.render_template("mining/baskets", encoded_rows=rows, basket_key=item_counts.get_basket_columns())
    # With groups, DuckDB's optimizer would aggregate before the join, at five times the cost.
    return workspace.store_table(
        "baskets", lists, numbered=True, plan="as_written" if item_counts.transaction_items.per_names else "optimized"
    )


def _store_blocks(workspace: Workspace, item_counts: ItemCounts, items: Table, row_count: int) -> Blocks | None:
    rows = _select_encoded_rows(workspace, item_counts, items, shift_code(exp.column("code", "i"), items.rows))
    numbered = number_baskets(workspace, item_counts.rows, rows, item_counts.get_basket_columns(), row_count)
    return encode_blocks(workspace, numbered, row_count, items.rows) if numbered else None
