"""Converts between Arrow and NumPy arrays without copies.

It goes through buffers, because `pyarrow.array` and `to_numpy` import pandas, which takes up to a second.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

type Array = NDArray[Any]


def build_offsets(sizes: Array) -> Array:
    return np.cumulative_sum(sizes, dtype=np.int64, include_initial=True)


def get_list_values(lists: pa.Array) -> tuple[Array, Array]:
    """The offsets and the elements of `lists`."""
    return build_offsets(np.from_dlpack(lists.value_lengths())), np.from_dlpack(lists.flatten())


def get_blob_values(blobs: pa.Array, dtype: type[np.integer[Any]]) -> tuple[Array, Array]:
    """The offsets and the contents of `blobs`, in elements of `dtype`."""
    large = blobs.cast(pa.large_binary())
    _, offset_buffer, data = large.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64)[large.offset : large.offset + len(large) + 1]
    values = np.frombuffer(data, np.uint8)[offsets[0] : offsets[-1]].view(dtype)
    return (offsets - offsets[0]) // values.itemsize, values


def build_lists(offsets: Iterable[int], values: Array | pa.Array) -> pa.Array:
    return pa.ListArray.from_arrays(_to_arrow(np.asarray(offsets, np.int32)), _to_arrow(values))


def build_structs(**fields: Array | pa.Array) -> pa.Array:
    return pa.StructArray.from_arrays([_to_arrow(values) for values in fields.values()], list(fields))


def build_blobs(offsets: Array, values: Array) -> pa.Array:
    buffers = [None, pa.py_buffer(offsets * values.itemsize), pa.py_buffer(values)]
    return pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers)


def _to_arrow(values: Array | pa.Array) -> pa.Array:
    if not isinstance(values, np.ndarray):
        return values
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(values)])
