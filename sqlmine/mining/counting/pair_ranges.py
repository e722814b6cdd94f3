"""Plans pass 2 in built-in SQL: the ranges of first items, and array or hash aggregation."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

from sqlmine.mining.baskets import Baskets
from sqlmine.workspace import Workspace

_BYTES_PER_HASHED_PAIR = 48
_BYTES_PER_CELL = 32
_MAX_HASHED_RANGES = 32
_MAX_ARRAY_BYTES = 512 << 20
# An array up to this multiple of the cache-resident size can still be faster than further scans.
_MAX_CACHE_MULTIPLE = 4


@dataclass(frozen=True)
class CodeRange:
    """A range of first items, which takes one scan of the baskets."""

    codes: range
    #: The upper bound on a pair's second code minus its first.
    width: int

    @property
    def cells(self) -> int:
        return _get_dimension_size(len(self.codes)) * _get_dimension_size(self.width)


@dataclass(frozen=True)
class PairLayout:
    ranges: list[CodeRange]
    #: The number of ranges that one statement counts in parallel.
    ranges_per_statement: int
    in_array: bool
    cost: float

    @property
    def description(self) -> str:
        return f"counted in {'an array' if self.in_array else 'a hash table'}, {len(self.ranges)} range(s) of items"


def choose_layout(workspace: Workspace, baskets: Baskets) -> PairLayout:
    return min(_generate_layouts(workspace, baskets), key=lambda layout: layout.cost)


def _generate_layouts(workspace: Workspace, baskets: Baskets) -> Iterator[PairLayout]:
    """An array is fastest while it fits the cache, which takes a scan of the baskets for each range."""
    costs, codes, memory, pairs = (
        workspace.engine.costs,
        baskets.items.rows,
        workspace.budget.memory_bytes,
        baskets.pair_count,
    )
    scan_cost = costs.statement + baskets.occurrence_count * costs.scan_item * min(
        1, 0.2 + baskets.max_group_items / codes
    )

    distinct_pairs = min(pairs, codes * baskets.max_group_items // 2)
    byte_count = distinct_pairs * _BYTES_PER_HASHED_PAIR
    range_count = min(
        codes, max(ceil(byte_count / (memory / 2)), min(ceil(byte_count / costs.hashed_bytes), _MAX_HASHED_RANGES), 1)
    )
    # Frequent items have most of the pairs, so each range is a stride over all codes.
    ranges = [CodeRange(range(low, codes, range_count), baskets.max_group_items) for low in range(range_count)]
    hashed_cost = len(ranges) * scan_cost + pairs * costs.hashed_pair + distinct_pairs / 2 * costs.number_row
    yield PairLayout(ranges, 1, False, hashed_cost)

    cells = _MAX_CACHE_MULTIPLE * costs.array_cells
    # Smaller arrays are tried until their scans alone cost more than the hash table.
    while (ranges := _split_array_ranges(baskets, cells)) and len(ranges) * scan_cost < hashed_cost:
        sizes = [code_range.cells for code_range in ranges]
        pair_cost = costs.array_pair * (1 + max(sizes) / costs.array_cells / 10)
        cost = len(ranges) * scan_cost + sum(sizes) * costs.array_cell + pairs * pair_cost
        if ranges_per_statement := int(min(memory // 2, _MAX_ARRAY_BYTES) // (max(sizes) * _BYTES_PER_CELL)):
            # One thread initializes an array. On small data that dominates, so ranges run in parallel.
            yield PairLayout(
                ranges, ranges_per_statement if baskets.occurrence_count < costs.array_cells else 1, True, cost
            )
        cells //= 2


def _split_array_ranges(baskets: Baskets, cells: int) -> list[CodeRange]:
    ranges, low, codes = [], 0, baskets.items.rows
    while low < codes:
        width = min(baskets.max_group_items, codes - low)
        rows = cells // _get_dimension_size(width) - 2
        if rows < 1:
            return []
        ranges.append(CodeRange(range(low, min(codes, low + rows)), width))
        low += rows
    return ranges


def _get_dimension_size(values: int) -> int:
    """An array dimension is a power of two, and includes two entries that the engine reserves."""
    return 1 << (values + 1).bit_length()
