"""The compiled SQL functions. Each is pure: Arrow arrays in, one Arrow array out.

`map_tasks` runs a function's tasks on a thread pool, because DuckDB passes a few large rows to one thread.
"""

from itertools import pairwise

import numpy as np
import pyarrow as pa

from sqlmine.compiled import kernels
from sqlmine.compiled.arrays import (
    Array,
    build_blobs,
    build_lists,
    build_offsets,
    build_structs,
    get_blob_values,
    get_list_values,
)
from sqlmine.compiled.inverted_index import MIN_PART_ENTRIES, build_index, get_stream_type
from sqlmine.compiled.tasks import TaskPool

_BUFFER_WORDS = 1 << 17
# The work of one task, in basket entries or bitmap words. It bounds the delay of Ctrl-C.
_TASK_WORK = 1 << 23
_MIN_TASK_WORK = 1 << 16
_ITEMSET_OVERHEAD_WORDS = 8


def encode_baskets(pool: TaskPool, keys: pa.Array, code_bits: pa.Array) -> pa.Array:
    """For each list of (code, basket) keys: its basket stream, its duplicate codes, and its length histogram."""
    offsets, values = get_list_values(keys)
    buffers = np.zeros((3, np.diff(offsets).max() + 1), np.uint32)
    stream, lists = np.empty(2 * len(values), np.int32), np.empty((3, len(values) + 1), np.uint32)
    ends = np.zeros((3, len(offsets)), np.int64)
    bit_count = code_bits[0].as_py()
    kernels.write_baskets(values, offsets, bit_count, buffers, np.empty(256, np.int64), stream, lists, ends)
    return build_structs(
        baskets=build_blobs(ends[0], stream[: ends[0, -1]].astype(get_stream_type(bit_count), copy=False)),
        duplicates=build_lists(ends[1], lists[0, : ends[1, -1]]),
        lengths=build_lists(ends[2], lists[1, : ends[2, -1]]),
        basket_counts=build_lists(ends[2], lists[2, : ends[2, -1]]),
    )


def recode_baskets(pool: TaskPool, streams: pa.Array, codes: pa.Array) -> pa.Array:
    """The chunks of one block, with each item code replaced through `codes`, which preserves their order."""
    new_codes = get_list_values(codes)[1]
    item_count = int(new_codes.max()) + 1
    offsets, stored = get_blob_values(streams.flatten(), get_stream_type(len(new_codes).bit_length()))
    bounds = offsets[np.searchsorted(offsets, np.arange(0, len(stored), MIN_PART_ENTRIES))]

    def recode_part(stream: Array) -> tuple[Array, Array, Array]:
        output, histogram = np.empty(len(stream), np.int32), np.zeros(min(item_count, len(stream)) + 1, np.int64)
        size = kernels.recode_baskets(stream.astype(np.int32, copy=False), new_codes, output, histogram)
        lengths = np.flatnonzero(histogram)
        return output[:size].astype(get_stream_type(item_count.bit_length()), copy=False), lengths, histogram[lengths]

    outputs, lengths, counts = zip(*pool.map_tasks(recode_part, np.split(stored, bounds[1:])), strict=True)
    length_offsets = build_offsets(np.array([*map(len, lengths)]))
    chunks = build_structs(
        baskets=build_blobs(build_offsets(np.array([*map(len, outputs)])), np.concatenate(outputs)),
        duplicates=pa.nulls(len(outputs), pa.list_(pa.uint32())),
        lengths=build_lists(length_offsets, np.concatenate(lengths).astype(np.uint32)),
        basket_counts=build_lists(length_offsets, np.concatenate(counts).astype(np.uint32)),
    )
    return build_lists([0, len(outputs)], chunks)


def count_pairs(
    pool: TaskPool, streams: pa.Array, settings: pa.Array, length_weights: pa.Array, candidates: pa.Array
) -> pa.Array:
    """For each first item, the pairs of one block that reach `min_count`, or else the `candidates`, with their counts.

    A first item with `min_extensions` pairs or more also gets its projection. A part is every `part_count`-th first
    item. Parts are counted from `first_part` on, until the result exceeds `max_bytes`; `next_part` is the next.
    """
    (setting,) = settings.to_pylist()
    item_count, first_part, part_count = setting["item_count"], setting["first_part"], setting["part_count"]
    weights, codes = get_list_values(length_weights)[1], np.arange(item_count + 1)
    candidate_keys = np.sort(get_list_values(candidates)[1])
    candidate_offsets = np.searchsorted(candidate_keys, codes << 32) if len(candidate_keys) else codes[:0]
    candidate_items = candidate_keys.astype(np.uint32)
    max_extensions = np.diff(candidate_offsets) if len(candidate_keys) else item_count - codes[1:]
    is_selected = (max_extensions > 0) & (codes[:-1] % part_count >= first_part)
    index = build_index(pool, streams, is_selected)
    max_words = np.diff(index.offsets) // 64 + len(index.exponent_ends) + 1
    max_projection_size = kernels.HEADER_WORDS + int(((max_extensions + 1) * max_words).max())
    pair_counts, projection_sizes = np.zeros((2, item_count), np.int64)

    def count_part(part: int) -> list[tuple[Array, Array, Array]]:
        first_items = part + part_count * np.flatnonzero(is_selected[part::part_count])
        outputs: list[tuple[Array, Array, Array]] = []
        counters, words = np.zeros(item_count, np.int64), np.zeros(item_count, np.uint64)
        pairs = np.empty(_BUFFER_WORDS + 2 * item_count, np.int64)
        projections = np.empty(_BUFFER_WORDS + max_projection_size, np.uint64)
        while not outputs or len(first_items):
            size, projected_size, done_count = kernels.count_pairs(
                index.stream, index.exponent_ends, index.offsets, index.positions, first_items,
                setting["min_count"], weights, candidate_offsets, candidate_items, setting["min_extensions"],
                counters, words, pairs, projections, pair_counts, projection_sizes, _BUFFER_WORDS,
            )  # fmt: skip
            outputs.append((first_items[:done_count], pairs[:size].copy(), projections[:projected_size].copy()))
            first_items = first_items[done_count:]
        return outputs

    results, byte_count, next_part = [], 0, first_part
    for outputs in pool.map_tasks(count_part, range(first_part, part_count)):
        results += outputs
        # Only returned bytes count: `next_part` travels in the rows, so a call that stops early must have one.
        byte_count += sum(pairs.nbytes + projections.nbytes for _, pairs, projections in outputs)
        next_part += 1
        if byte_count > setting["max_bytes"]:
            break
    first_items, pairs, projections = map(np.concatenate, zip(*results, strict=True))
    del results
    first_items = first_items[pair_counts[first_items] > 0]
    keys, counters, offsets = pairs[::2], pairs[1::2], build_offsets(pair_counts[first_items])
    count_bits = kernels.COUNT_BITS if len(weights) else 62
    no_lists = pa.nulls(len(first_items), pa.list_(pa.int64()))
    rows = build_structs(
        i1=first_items.astype(np.uint32),
        items=build_lists(offsets, keys.astype(np.uint32)),
        counts=build_lists(offsets, counters & (1 << count_bits) - 1),
        weighted_counts=build_lists(offsets, counters >> count_bits) if len(weights) else no_lists,
        bitmaps=build_blobs(build_offsets(projection_sizes[first_items]), projections),
        next_part=np.full(len(first_items), next_part),
    )
    return build_lists([0, len(first_items)], rows)


def count_itemsets(pool: TaskPool, bitmaps: pa.Array, ids: pa.Array, items: pa.Array, min_count: pa.Array) -> pa.Array:
    """For each first item's projection, the itemsets that reach `min_count`: their id, last item and count."""
    projection_offsets, projections = get_blob_values(bitmaps, np.uint64)
    (itemset_offsets, id_values), (item_offsets, item_values) = get_list_values(ids), get_list_values(items)
    row_sizes, word_counts = np.diff(itemset_offsets), projections[projection_offsets[:-1]].astype(np.int64)
    work = (word_counts + _ITEMSET_OVERHEAD_WORDS) * np.diff(item_offsets)
    counts = np.empty(len(id_values), np.int64)

    def count_range(bounds: tuple[int, int]) -> None:
        kernels.count_itemsets(
            *(projections, projection_offsets, itemset_offsets, item_offsets, item_values),
            *(int(np.searchsorted(itemset_offsets, bounds[0], "right")) - 1, *bounds),
            *(np.zeros(projections[2], np.int64), np.empty(word_counts.max(), np.uint64), counts),
        )

    # One first item can have most of the itemsets, so a task may start inside a row.
    total_work = int(work.sum())
    task_count = max(total_work // _TASK_WORK, min(total_work // _MIN_TASK_WORK, 4 * pool.thread_count), 1)
    targets = np.linspace(0, total_work, task_count + 1)
    bounds = np.interp(targets, build_offsets(work), itemset_offsets).round().astype(np.int64)
    pool.run_tasks(count_range, pairwise(np.unique(bounds).tolist()))
    frequent = np.flatnonzero(counts >= min_count[0].as_py())
    frequent_offsets = np.searchsorted(frequent, itemset_offsets)
    last_item_shifts = item_offsets[1:] - row_sizes - itemset_offsets[:-1]
    last_items = item_values[frequent + np.repeat(last_item_shifts, np.diff(frequent_offsets))]
    rows = build_structs(id=id_values[frequent], item=last_items, count=counts[frequent])
    return build_lists(frequent_offsets, rows)
