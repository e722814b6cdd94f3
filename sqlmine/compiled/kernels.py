"""The inner loops, compiled by Numba. Each releases the GIL, and writes only to its output arguments.

A basket stream holds baskets end to end: each basket's item codes in ascending order, then its negated weight.
The weight is the number of equal baskets that the entry stands for.

A projection holds the bitmaps of one first item, with a bit for each basket that contains that item. Its 64-bit words
are: the word count W, the extension item count E, the number of item codes, the E item codes, W exponents, and E
bitmaps of W words. A bit in a word with exponent e counts as 2^e baskets.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

type Array = NDArray[Any]

#: With length weights, a pair counter holds the basket count in this many low bits, and their sum above them.
COUNT_BITS = 25
EXPONENT_COUNT = 31
HEADER_WORDS = 3
_PREFETCH_DISTANCE = 12
_MAX_DENSE_EXTENSIONS = 64

_I32, _I64, _U32, _U64 = (
    types.Array(element, 1, "C", readonly=True) for element in (types.int32, types.int64, types.uint32, types.uint64)
)
_OUT_I32, _OUT_I64, _OUT_U32, _OUT_U64 = types.int32[::1], types.int64[::1], types.uint32[::1], types.uint64[::1]
_INT = types.int64
# Indexes are cast to unsigned types to spare the check for negative ones. Sums of mixed signs would become floats.
_int64: Any = np.int64


def _compile_kernel[F: Callable[..., Any]](*parameter_types: object) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
        kernel: Any
        try:
            kernel = numba.njit(parameter_types, cache=True, **options)(function)
        except RuntimeError:  # Neither the package directory nor the user's cache directory is writable.
            kernel = numba.njit(parameter_types, **options)(function)
        return kernel  # type: ignore[no-any-return]

    return decorate


def _lower_count_bits(typing_context: Any, word: Any) -> Any:
    return types.uint64(types.uint64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


def _lower_prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        function_type = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [pointer], function_type)
        builder.call(prefetch, [builder.bitcast(builder.gep(data, [arguments[1]]), pointer), flag(0), flag(3), flag(1)])

    return types.void(array, types.int64), generate_code


_count_bits: Any = intrinsic(_lower_count_bits)
_prefetch: Any = intrinsic(_lower_prefetch)


@_compile_kernel(_U32, _INT, _OUT_U32, _OUT_U32, _OUT_I64)
def _sort_keys(keys: Array, code_bits: int, source: Array, target: Array, buckets: Array) -> Array:
    """Rotate each key so that its basket is above its code, and radix-sort them. Returns the buffer that has them."""
    used_bits = 0
    for index in range(len(keys)):
        source[index] = keys[index] << code_bits | keys[index] >> 32 - code_bits
        used_bits |= source[index]
    shift = 0
    while used_bits >> shift:
        for digit in range(256):
            buckets[digit] = 0
        for index in range(len(keys)):
            buckets[np.uint8(source[index] >> shift)] += 1
        total = 0
        for digit in range(256):
            total, buckets[digit] = total + buckets[digit], total
        for index in range(len(keys)):
            bucket = np.uint8(source[index] >> shift)
            target[np.uint64(buckets[bucket])] = source[index]
            buckets[bucket] += 1
        source, target, shift = target, source, shift + 8
    return source


@_compile_kernel(_U32, _I64, _INT, types.uint32[:, ::1], _OUT_I64, _OUT_I32, types.uint32[:, ::1], types.int64[:, ::1])
def write_baskets(
    keys: Array,
    offsets: Array,
    code_bits: int,
    buffers: Array,
    buckets: Array,
    stream: Array,
    lists: Array,
    ends: Array,
) -> None:
    """Turn each row's keys, which have a code in the high bits and a basket in the low ones, into a stream.

    The three `lists` get each row's repeated codes, its distinct basket lengths, and the number of baskets of each.
    `ends` gets where each row ends in the stream, the repeats and the lengths. `buffers` is zeroed.
    """
    size = repeat_count = length_count = 0
    mask, histogram = (1 << code_bits) - 1, buffers[2]
    for row in range(len(offsets) - 1):
        key_count, start, first_length = offsets[row + 1] - offsets[row], size, length_count
        ordered = _sort_keys(keys[offsets[row] : offsets[row + 1]], code_bits, buffers[0], buffers[1], buckets)
        for index in range(key_count):
            key = ordered[index]
            if index and key == ordered[index - 1]:
                lists[0, repeat_count] = key & mask
                repeat_count += 1
            else:
                stream[np.uint64(size)] = key & mask
                size += 1
            if index + 1 == key_count or ordered[index + 1] >> code_bits != key >> code_bits:
                lists[1, length_count] = size - start
                length_count += histogram[size - start] == 0
                histogram[size - start] += 1
                stream[size] = -1
                start = size = size + 1
        for index in range(first_length, length_count):
            lists[2, index], histogram[lists[1, index]] = histogram[lists[1, index]], 0
        ends[0, row + 1], ends[1, row + 1], ends[2, row + 1] = size, repeat_count, length_count


@_compile_kernel(_I32, _I64, _OUT_I32, _OUT_I64)
def recode_baskets(stream: Array, codes: Array, output: Array, histogram: Array) -> int:
    """Replace each code by `codes[code]`, and drop negative ones and empty baskets. Returns the size of `output`.

    `histogram` is zeroed, and gets the number of baskets of each length.
    """
    size = start = 0
    for value in stream:
        if value >= 0:
            output[np.uint64(size)] = codes[np.uint32(value)]
            size += codes[np.uint32(value)] >= 0
        elif size > start:
            histogram[np.uint64(size - start)] += 1
            output[np.uint64(size)] = value
            start = size = size + 1
    return size


@_compile_kernel(_I32, _OUT_I32, _OUT_I32)
def merge_baskets(stream: Array, table: Array, merged: Array) -> int:
    """Add up the weights of equal baskets. Returns the size of `merged`.

    `table` is a zeroed hash table of offsets, whose size is a power of two above the basket count.
    """
    size = start = digest = 0
    mask = len(table) - 1
    for end in range(len(stream)):
        if stream[end] >= 0:
            digest = (digest + stream[end] + 1) * 0x2545F4914F6CDD1D
            continue
        length, slot = end - start, (digest >> 32) & mask
        while table[slot]:
            offset, matched = table[slot] - 1, 0
            while matched < length and merged[offset + matched] == stream[start + matched]:
                matched += 1
            if matched == length and merged[offset + length] < 0:
                merged[offset + length] += stream[end]
                break
            slot = (slot + 1) & mask
        if not table[slot]:
            table[slot] = size + 1
            for index in range(start, end + 1):
                merged[size] = stream[index]
                size += 1
        start, digest = end + 1, 0
    return size


@_compile_kernel(_I32, _OUT_I64, _OUT_I32)
def split_weights(stream: Array, cursors: Array, output: Array) -> None:
    """Copy each basket once for each set bit of its weight, to that exponent's cursor.

    With an empty `output` it only moves the cursors.
    """
    start = 0
    for end in range(len(stream)):
        if stream[end] >= 0:
            continue
        weight, exponent = -stream[end], 0
        while weight:
            if weight & 1:
                for index in range(end + 1 - start if len(output) else 0):
                    output[cursors[exponent] + index] = stream[start + index]
                cursors[exponent] += end + 1 - start
            weight >>= 1
            exponent += 1
        start = end + 1


@_compile_kernel(_I32, _OUT_I64)
def count_occurrences(stream: Array, counts: Array) -> None:
    """`counts[code + 1]` gets the entries of each item. `counts[0]` gets those of the weights."""
    for value in stream:
        counts[np.uint32(max(value + 1, 0))] += 1


@_compile_kernel(_I32, _INT, _OUT_I64, _I64, _OUT_U32)
def write_positions(stream: Array, base: int, cursors: Array, steps: Array, positions: Array) -> None:
    """Invert a stream that starts at `base`. A value whose step is 0 overwrites one unused entry, with no branch."""
    for index in range(len(stream)):
        slot = np.uint32(max(stream[index] + 1, 0))
        positions[np.uint64(cursors[slot])] = base + index
        cursors[slot] += steps[slot]


@_compile_kernel(_I32, _I64, _U32, _I64, _OUT_I64)
def _add_pairs(
    stream: Array, exponent_ends: Array, positions: Array, length_weights: Array, counters: Array
) -> tuple[int, int]:
    """Count the items that follow `positions` in their baskets. Returns how many there were, and the highest code."""
    work = last_item = exponent = 0
    for entry in range(len(positions)):
        _prefetch(stream, positions[min(entry + _PREFETCH_DISTANCE, len(positions) - 1)])
        position = _int64(positions[entry])
        while position >= exponent_ends[exponent]:
            exponent += 1
        weight = 1 << exponent
        if len(length_weights):
            before = after = position
            while before >= 0 and stream[before] >= 0:
                before -= 1
            while stream[after] >= 0:
                after += 1
            if not length_weights[after - before - 1]:
                continue
            weight *= (length_weights[after - before - 1] << COUNT_BITS) + 1
        index = position + 1
        while stream[np.uint64(index)] >= 0:
            counters[np.uint32(stream[np.uint64(index)])] += weight
            index += 1
        work += index - position
        last_item = max(last_item, stream[index - 1])
    return work, last_item


@_compile_kernel(_I32, _I64, _U32, _I64, _OUT_U64, _OUT_U64)
def _write_projection(
    stream: Array, exponent_ends: Array, positions: Array, pairs: Array, words: Array, projection: Array
) -> int:
    """`pairs` has a key and a counter for each extension item. Returns the size of the projection."""
    word_count = exponent = bit_count = 0
    for position in positions:
        while position >= exponent_ends[exponent]:
            exponent, bit_count = exponent + 1, 0
        word_count += bit_count & 63 == 0
        bit_count += 1
    extension_count = len(pairs) // 2
    projection[0], projection[1], projection[2] = word_count, extension_count, len(words)
    exponents = HEADER_WORDS + extension_count
    for index in range(extension_count):
        projection[HEADER_WORDS + index] = pairs[2 * index] & 0xFFFFFFFF
        words[projection[HEADER_WORDS + index]] = 0
    entry = exponent = 0
    for word in range(word_count):
        while positions[entry] >= exponent_ends[exponent]:
            exponent += 1
        bit, end = np.uint64(1), exponent_ends[exponent]
        while bit and entry < len(positions) and positions[entry] < end:
            _prefetch(stream, positions[min(entry + _PREFETCH_DISTANCE, len(positions) - 1)])
            index = _int64(positions[entry]) + 1
            while stream[np.uint64(index)] >= 0:
                words[np.uint32(stream[np.uint64(index)])] |= bit
                index += 1
            bit, entry = bit << np.uint64(1), entry + 1
        projection[exponents + word] = exponent
        for index in range(extension_count):
            item = projection[np.uint64(HEADER_WORDS + index)]
            projection[np.uint64(exponents + (index + 1) * word_count + word)] = words[item]
            words[item] = 0
    return exponents + (extension_count + 1) * word_count


@_compile_kernel(_U64, _OUT_I64)
def _add_bit_counts(projection: Array, counters: Array) -> None:
    word_count, extension_count = _int64(projection[0]), _int64(projection[1])
    exponents = HEADER_WORDS + extension_count
    for index in range(extension_count):
        count, bitmap = np.uint64(0), exponents + (index + 1) * word_count
        for word in range(word_count):
            count += _count_bits(projection[np.uint64(bitmap + word)]) << projection[np.uint64(exponents + word)]
        counters[projection[HEADER_WORDS + index]] = count


@_compile_kernel(
    *(_I32, _I64, _I64, _U32, _I64, _INT, _I64, _I64, _U32, _INT),
    *(_OUT_I64, _OUT_U64, _OUT_I64, _OUT_U64, _OUT_I64, _OUT_I64, _INT),
)
def count_pairs(
    stream: Array,
    exponent_ends: Array,
    offsets: Array,
    positions: Array,
    first_items: Array,
    min_count: int,
    length_weights: Array,
    candidate_offsets: Array,
    candidate_items: Array,
    min_extensions: int,
    counters: Array,
    words: Array,
    pairs: Array,
    projections: Array,
    pair_counts: Array,
    projection_sizes: Array,
    buffer_words: int,
) -> tuple[int, int, int]:
    """Count the pairs of `first_items`, until an output holds `buffer_words`.

    `pairs` gets a key and a counter for each pair that reaches `min_count`, or else for each given candidate.
    `projections` gets one for each first item with `min_extensions` pairs or more. Returns the used sizes of both,
    and how many first items are done. `counters` is zeroed, before and after.
    """
    size = projected_size = row = 0
    count_mask = (1 << (COUNT_BITS if len(length_weights) else 62)) - 1
    threshold = count_mask + 1 if len(candidate_offsets) else min_count
    while row < len(first_items) and max(size, projected_size) < buffer_words:
        first_item, start = first_items[row], size
        own_positions = positions[offsets[first_item] : offsets[first_item + 1]]
        later_count, projection = len(counters) - first_item - 1, projections[projected_size:]
        if min_extensions <= later_count <= _MAX_DENSE_EXTENSIONS and not len(candidate_offsets):
            # Bitmaps for all later items give the counts too, which saves a scan of the baskets.
            for index in range(later_count):
                pairs[size + 2 * index] = first_item + 1 + index
            projection_sizes[first_item] = _write_projection(
                stream, exponent_ends, own_positions, pairs[size : size + 2 * later_count], words, projection
            )
            _add_bit_counts(projection, counters)
            work, last_item = later_count, len(counters) - 1
        else:
            work, last_item = _add_pairs(stream, exponent_ends, own_positions, length_weights, counters)
        if len(candidate_offsets):
            for index in range(candidate_offsets[first_item], candidate_offsets[first_item + 1]):
                item = _int64(candidate_items[index])
                pairs[size], pairs[size + 1] = first_item << 32 | item, counters[item]
                size += 2
        # The counters are read by a scan of their range, or of the baskets where that is much shorter.
        if last_item - first_item < 4 * work:
            for item in range(first_item + 1, last_item + 1):
                if counters[np.uint32(item)] & count_mask >= threshold:
                    pairs[size], pairs[size + 1] = first_item << 32 | item, counters[item]
                    size += 2
                counters[np.uint32(item)] = 0
        else:
            for position in own_positions:
                index = _int64(position) + 1
                while stream[np.uint64(index)] >= 0:
                    item = _int64(stream[np.uint64(index)])
                    if counters[np.uint32(item)] & count_mask >= threshold:
                        pairs[size], pairs[size + 1] = first_item << 32 | item, counters[item]
                        size += 2
                    counters[np.uint32(item)] = 0
                    index += 1
        pair_counts[first_item] = (size - start) // 2
        if pair_counts[first_item] < min_extensions:
            projection_sizes[first_item] = 0
        elif not projection_sizes[first_item]:
            projection_sizes[first_item] = _write_projection(
                stream, exponent_ends, own_positions, pairs[start:size], words, projection
            )
        projected_size += projection_sizes[first_item]
        row += 1
    return size, projected_size, row


@_compile_kernel(_U64, _I64, _I64, _I64, _U32, _INT, _INT, _INT, _OUT_I64, _OUT_U64, _OUT_I64)
def count_itemsets(
    projections: Array,
    projection_offsets: Array,
    itemset_offsets: Array,
    item_offsets: Array,
    items: Array,
    row: int,
    start: int,
    stop: int,
    bitmap_offsets: Array,
    prefix_words: Array,
    counts: Array,
) -> None:
    """Count the itemsets from `start` to `stop`, the first of which is in `row`.

    A row has one first item. Its part of `items` lists the second item of each itemset, then the third, and so on.
    An itemset with an item that has no bitmap there counts 0. `bitmap_offsets` is zeroed.
    """
    while start < stop:
        base = projection_offsets[row]
        word_count, extension_count = _int64(projections[base]), _int64(projections[base + 1])
        exponents = base + HEADER_WORDS + extension_count
        for index in range(extension_count):
            bitmap_offsets[projections[base + HEADER_WORDS + index]] = exponents + (index + 1) * word_count
        is_weighted = word_count > 0 and projections[exponents + word_count - 1] > 0
        row_size = itemset_offsets[row + 1] - itemset_offsets[row]
        width = (item_offsets[row + 1] - item_offsets[row]) // row_size
        for itemset in range(start, min(stop, itemset_offsets[row + 1])):
            second = item_offsets[row] + itemset - itemset_offsets[row]
            left = bitmap_offsets[items[second]]
            right = bitmap_offsets[items[second + (width - 1) * row_size]]
            count, lowest_offset = np.uint64(0), min(left, right)
            for column in range(1, width - 1):
                lowest_offset = min(lowest_offset, bitmap_offsets[items[second + column * row_size]])
            if lowest_offset <= base:  # The offset is unset, or that of an earlier row.
                pass
            elif width <= 2 and not is_weighted:
                for word in range(word_count):
                    count += _count_bits(projections[np.uint64(left + word)] & projections[np.uint64(right + word)])
            else:
                other = bitmap_offsets[items[second + min(1, width - 1) * row_size]]
                for word in range(word_count):
                    prefix_words[word] = projections[np.uint64(left + word)] & projections[np.uint64(other + word)]
                for column in range(2, width - 1):
                    other = bitmap_offsets[items[second + column * row_size]]
                    for word in range(word_count):
                        prefix_words[word] &= projections[np.uint64(other + word)]
                for word in range(word_count):
                    bits = prefix_words[word] & projections[np.uint64(right + word)]
                    count += _count_bits(bits) << projections[np.uint64(exponents + word)]
            counts[itemset] = count
        row += 1
        start = itemset_offsets[row]
