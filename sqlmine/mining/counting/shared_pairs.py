"""Pass 2 for runs on one `Transactions`: L_2 and C^2 of a lower threshold serve every higher one."""

from contextlib import suppress
from dataclasses import replace
from math import ceil, comb

from sqlmine.compiled.blocks import Blocks
from sqlmine.compiled.support import BitmapIndex, PairCounter
from sqlmine.errors import LimitError
from sqlmine.mining.baskets import Baskets
from sqlmine.sources.basket_cache import BasketCache, CachedPairs
from sqlmine.templates.fragments import Sql
from sqlmine.workspace import Workspace

# A second, lower threshold predicts a third, so pairs are counted at a fraction of it. That is skipped where the
# cached pairs are many or the threshold is low, because their number then grows fast.
_LOOKAHEAD_DIVISOR, _MAX_PAIRS_FOR_LOOKAHEAD, _MIN_COUNT_FOR_LOOKAHEAD = 3, 100_000, 12


def find_shared_pairs(
    workspace: Workspace, baskets: Baskets, needs_bitmaps: bool
) -> tuple[Sql, BitmapIndex | None] | None:
    """The frequent pairs and their bitmaps, or None if the run must count them itself."""
    if not (cache := baskets.cache) or not cache.blocks:
        return None
    min_offset, max_offset, excluded_count = workspace.fetch_integers(
        "mining/counting/pairs/code_offsets", cached_items=cache.items, items=baskets.items, min_count=baskets.min_count
    )
    if excluded_count or min_offset != max_offset:
        return None
    pairs = cache.pairs
    if not pairs or pairs.min_count > baskets.min_count or needs_bitmaps > pairs.requested_bitmaps:
        # A rollback of the caller's transaction would drop the new tables, and leave the cache naming them.
        if workspace.engine.is_in_transaction():
            return None
        looks_ahead = (
            pairs
            and pairs.min_count > baskets.min_count >= _MIN_COUNT_FOR_LOOKAHEAD
            and pairs.counts.rows < _MAX_PAIRS_FOR_LOOKAHEAD
        )
        pairs = _count_ahead(workspace, cache, baskets.min_count, needs_bitmaps) if looks_ahead else None
        if not pairs:
            blocks = baskets.get_blocks(workspace)
            pairs = _replace_pairs(workspace, cache, blocks, min_offset, baskets.min_count, needs_bitmaps)
    offset = min_offset - pairs.first_code
    counts = workspace.render_template(
        "mining/counting/pairs/shifted_pairs", pairs=pairs.counts, offset=offset, min_count=baskets.min_count
    )
    return counts, pairs.index and replace(pairs.index, code_offset=offset)


def _count_ahead(workspace: Workspace, cache: BasketCache, min_count: int, stores_bitmaps: bool) -> CachedPairs | None:
    """Count the pairs of a fraction of `min_count`. Returns None if they exceed the run's limits."""
    assert cache.blocks
    min_count = ceil(min_count / _LOOKAHEAD_DIVISOR)
    with suppress(LimitError), workspace.open_scope():
        select = "SELECT min(code) FROM $items AS i WHERE count >= $min_count"
        (first_code,) = workspace.fetch_one(select, items=cache.items, min_count=min_count)
        select = "SELECT code - $first_code AS code, item FROM $items AS i WHERE code >= $first_code"
        items = workspace.store_table("items", workspace.render_sql(select, items=cache.items, first_code=first_code))
        blocks = cache.blocks.recode_items(workspace, cache.items, items)
        return _replace_pairs(workspace, cache, blocks, first_code, min_count, stores_bitmaps)
    return None


def _replace_pairs(
    workspace: Workspace, cache: BasketCache, blocks: Blocks, first_code: int, min_count: int, stores_bitmaps: bool
) -> CachedPairs:
    with workspace.open_scope():
        lengths = blocks.count_lengths(workspace)
        pair_count = sum(comb(length, 2) * count for length, count in lengths.items())
        counts, index = PairCounter(workspace, blocks, pair_count).count_frequent(min_count, stores_bitmaps)
        pairs = CachedPairs(
            min_count, first_code, lengths, workspace.store_table("pairs", counts), index, stores_bitmaps
        )
        previous, cache.pairs = cache.pairs, pairs
        workspace.transfer_tables(pairs.get_tables(), cache.owner)
        cache.owner.transfer_tables(previous.get_tables() if previous else [], workspace)  # The scope drops them.
    return pairs
