"""The inverted index of a block: the positions of each item in its basket stream."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from sqlmine.compiled import kernels
from sqlmine.compiled.arrays import Array, get_blob_values
from sqlmine.compiled.tasks import TaskPool

MIN_PART_ENTRIES = 1 << 16
# Equal baskets are merged if that shrinks a prefix of this size to this fraction. The full block shrinks far more.
_MERGE_SAMPLE_SIZE, _MAX_MERGED_FRACTION = 1 << 15, 0.9


@dataclass(frozen=True)
class InvertedIndex:
    """`positions[offsets[code]:offsets[code + 1]]` says where an item occurs in `stream`.

    A basket that lies before `exponent_ends[e]`, and not before an earlier end, has the weight 2^e.
    """

    stream: Array
    exponent_ends: Array
    offsets: Array
    positions: Array


def get_stream_type(code_bits: int) -> type[np.signedinteger[Any]]:
    """The type of a stored stream's entries. Two bytes halve what DuckDB copies."""
    return np.int16 if code_bits < 16 else np.int32


def build_index(pool: TaskPool, streams: pa.Array, is_selected: Array) -> InvertedIndex:
    """The inverted index of one block, for the selected item codes."""
    chunk_offsets, stored = get_blob_values(streams.flatten(), get_stream_type(len(is_selected).bit_length()))
    widened = np.empty(len(stored), np.int32)
    step = max(len(stored) // pool.thread_count + 1, MIN_PART_ENTRIES)
    pool.run_tasks(
        lambda start: np.copyto(widened[start : start + step], stored[start : start + step]),
        range(0, len(stored), step),
    )
    stream, exponent_ends = _merge_chunks(pool, chunk_offsets, widened)
    part_count = min(pool.thread_count, len(stream) // MIN_PART_ENTRIES + 1)
    bounds = np.linspace(0, len(stream), part_count + 1).astype(np.int64)
    parts = np.split(stream, bounds[1:-1])
    counts = np.zeros((part_count, len(is_selected) + 1), np.int64)
    pool.run_tasks(lambda part: kernels.count_occurrences(parts[part], counts[part]), range(part_count))
    steps = np.append(0, is_selected)
    counts *= steps
    offsets = np.cumsum(counts.sum(axis=0))
    # Each part has a cache line of its own for the entries that are not selected.
    unused = offsets[-1] + 16 * np.arange(part_count)
    cursors = np.where(steps, offsets - counts[::-1].cumsum(axis=0)[::-1], unused[:, None])
    positions = np.zeros(unused[-1] + 1, np.uint32)
    pool.run_tasks(
        lambda part: kernels.write_positions(parts[part], bounds[part], cursors[part].copy(), steps, positions),
        range(part_count),
    )
    return InvertedIndex(stream, exponent_ends, offsets, positions)


def _merge_chunks(pool: TaskPool, chunk_offsets: Array, stream: Array) -> tuple[Array, Array]:
    """The stream with equal baskets merged, if its start has enough of them, and the end of each exponent in it."""
    sample = stream[: chunk_offsets[np.searchsorted(chunk_offsets, min(_MERGE_SAMPLE_SIZE, len(stream)))]]
    if len(_merge_baskets(sample)) > _MAX_MERGED_FRACTION * len(sample):
        return stream, np.array([len(stream)])
    part_starts = chunk_offsets[np.linspace(0, len(chunk_offsets) - 1, pool.thread_count + 1).astype(np.int64)]
    merged = _merge_baskets(np.concatenate([*pool.map_tasks(_merge_baskets, np.split(stream, part_starts[1:-1]))]))
    sizes = np.zeros(kernels.EXPONENT_COUNT, np.int64)
    kernels.split_weights(merged, sizes, np.empty(0, np.int32))
    by_exponent, exponent_ends = np.empty(sizes.sum(), np.int32), sizes.cumsum()
    kernels.split_weights(merged, exponent_ends - sizes, by_exponent)
    return by_exponent, exponent_ends


def _merge_baskets(stream: Array) -> Array:
    merged, table_bits = np.empty_like(stream), int(1.25 * np.count_nonzero(stream < 0)).bit_length()
    return merged[: kernels.merge_baskets(stream, np.zeros(1 << table_bits, np.int32), merged)]
