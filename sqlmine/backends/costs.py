"""The unit costs of an engine, for the hybrid's cost model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Costs:
    """Nanoseconds per operation. Plan selection depends only on their ratios."""

    statement: float
    scan_item: float
    hashed_pair: float
    probe: float
    number_row: float
    packed_row: float
    #: Above this size, a hash table of pairs is slower than another scan of the transactions.
    hashed_bytes: int = 1 << 30
    # For perfect-hash aggregation: the maximum array size, and the costs per cell and per pair.
    array_cells: int = 0
    array_cell: float = 0
    array_pair: float = 0
    #: The cost per pair occurrence in a compiled function.
    compiled_pair: float = 0
