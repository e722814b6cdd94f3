"""Sources that are Python objects: relations, frames, Arrow tables, sparse matrices and lists of baskets."""

import numbers
import re
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

lazy import numpy as np
lazy import pyarrow as pa
lazy import pyarrow.compute as pc

from sqlmine.errors import InputError
from sqlmine.options import Options
from sqlmine.sources.database import describe_rows, get_query_origin
from sqlmine.sources.source_table import SourceTable, normalize_name
from sqlmine.workspace import Workspace

#: The name that `pandas.read_csv` gives the index column written by `to_csv`.
_SAVED_INDEX = "Unnamed: 0"


def read_object(workspace: Workspace, source: Any, options: Options) -> SourceTable:
    if hasattr(type(source), "sql_query"):  # A DuckDB relation.
        name = workspace.upload_rows(source)
        return describe_rows(workspace, name, origin=get_query_origin(workspace, source.sql_query()))
    library, kind = type(source).__module__.partition(".")[0], type(source).__name__
    fields: dict[str, Any] = {}
    if library == "pandas" and kind == "DataFrame":
        fields["index"] = tuple(str(n) for n in source.index.names if n is not None and n not in list(source.columns))
        # reset_index inserts columns, which warns on a fragmented frame.
        index = [(name, source.index.get_level_values(n).to_series()) for n, name in enumerate(source.index.names)]
        table = _convert_pandas([*((k, v) for k, v in index if str(k) in fields["index"]), *source.items()], options)
        if _SAVED_INDEX in table.column_names[:1] and not fields["index"] and options.layout not in (None, "long"):
            fields["index"] = (_SAVED_INDEX,)
    elif library == "polars" and kind != "Series":
        table = _convert_polars(source.lazy().collect())
    elif library == "scipy" and hasattr(source, "tocsr"):
        table = _convert_sparse_matrix(source)
        fields["layout"] = "onehot"
    elif hasattr(source, "__arrow_c_stream__") and kind not in ("Series", "ChunkedArray"):
        table = pa.table(source)
    elif isinstance(source, Mapping) and options.item:
        table = pa.table({str(name): _build_array(list(values), str(name)) for name, values in source.items()})
    elif isinstance(source, Iterable) and not isinstance(source, bytes):
        table = _convert_baskets(source)
        fields["layout"] = "baskets"
    else:
        raise InputError(
            f"The source cannot be a {kind}. Pass a table name, a SELECT, a file, a frame or a list of baskets."
        )
    if not table.num_columns:
        raise InputError("The source has no columns.")
    name = workspace.upload_rows(
        pa.table(list(map(_convert_unsupported_type, table.columns)), names=table.column_names)
    )
    return describe_rows(workspace, name, labels=table.column_names, rereadable=True, **fields)


def _convert_unsupported_type(column: Any) -> Any:
    """Convert Arrow types that DuckDB rejects or misinterprets."""
    if "extension<pandas." in str(column.type):  # Periods and intervals, whose storage type is numeric.
        chunks = [chunk.dictionary_decode() if hasattr(chunk, "dictionary") else chunk for chunk in column.chunks]
        series = pa.table({"x": pa.chunked_array(chunks)}).to_pandas()["x"]
        return pa.array(series.astype("string").mask(column.is_null().to_numpy()))
    if pa.types.is_float16(column.type):
        return column.cast(pa.float32())
    is_unsupported = re.search("halffloat|decimal256", str(column.type))
    return pa.array(_format_values(column.to_pylist())) if is_unsupported else column


def _convert_polars(frame: Any) -> pa.Table:
    """Convert to Arrow, which has no 128-bit integer type and no object type."""
    for name in (name for name, kind in frame.schema.items() if re.search("Int128|Object", str(kind))):
        values = frame[name].to_list()
        fits_int64 = all(value is None or (isinstance(value, int) and abs(value) < 2**63) for value in values)
        frame = frame.with_columns(type(frame[name])(name, values if fits_int64 else _format_values(values)))
    return frame.to_arrow()


def _convert_sparse_matrix(matrix: Any) -> pa.Table:
    """Return each row's index and the column indexes of its positive cells. CSR has the layout of an Arrow list."""
    if matrix.ndim != 2:
        raise InputError(f"A sparse source needs a row per basket and a column per item, not the shape {matrix.shape}.")
    present = matrix.tocsr(copy=True) > 0  # The comparison sums duplicate entries in place.
    items = pa.LargeListArray.from_arrays(present.indptr.astype("int64"), pa.array(present.indices, pa.int64()))
    return pa.table({"tid": np.arange(matrix.shape[0]), "item": items})


def _format_values(values: list[Any]) -> list[str | None]:
    return [None if value is None else str(value) for value in values]


def _convert_pandas(series: list[tuple[Any, Any]], options: Options) -> pa.Table:
    """Convert through Arrow, which checks every value. DuckDB would infer the types from a sample."""
    names = [str(name) for name, _ in series]
    keys = {normalize_name(name) for name in (*(options.tid or ("tid",)), options.item or "item", *options.per)}
    is_long = options.layout in (None, "long") and normalize_name(options.item or "item") in map(normalize_name, names)
    columns = []
    for name, (_, column) in zip(names, series, strict=True):
        if hasattr(column, "sparse"):
            column = column.sparse.to_dense()
        if _is_period_or_interval(getattr(column.dtype, "categories", column).dtype.type):
            column = column.astype(object).astype("string")
        try:
            converted = pa.array(column, from_pandas=True)
        except pa.ArrowException, OverflowError, TypeError:
            is_unused = is_long and normalize_name(name) not in keys
            converted = pa.array(column.astype(str)) if is_unused else _build_array(column.tolist(), name)
        columns.append(converted.cast(pa.string()) if converted.type == pa.null() else converted)
    return pa.table(columns, names=names)


def _convert_baskets(source: Any) -> pa.Table:
    is_keyed = isinstance(source, Mapping)
    baskets = list(source.values()) if is_keyed else source.to_list() if hasattr(source, "to_list") else list(source)
    for kind in set(map(type, baskets)):
        if issubclass(kind, str | bytes | Mapping) or not issubclass(kind, Iterable):
            invalid = next(basket for basket in baskets if type(basket) is kind)
            raise InputError(f"Each basket must be a list, tuple or set of items, and {invalid!r} is not.")
    columns = {"tid": _build_array(list(source), "tid")} if is_keyed else {}
    return pa.table({**columns, "item": _build_list_array(baskets, "item")})


def _build_list_array(baskets: list[Any], name: str) -> pa.Array:
    baskets = [basket if hasattr(basket, "__len__") else list(basket) for basket in baskets]
    items = _build_array(list(chain.from_iterable(baskets)), name, are_items=True)
    if items.type == pa.bool_():
        raise InputError("These baskets hold True and False. Pass one-hot data as a frame with named columns.")
    offsets = pc.cumulative_sum(pa.array([0, *map(len, baskets)], pa.int64()))
    return pa.LargeListArray.from_arrays(offsets, items)


def _build_array(values: list[Any], name: str, are_items: bool = False) -> pa.Array:
    """Build an Arrow array of a single type. None and NaN become null."""
    kinds = set(map(type, values)) - {type(None)}
    if any(map(_is_period_or_interval, kinds)):
        return _build_array([str(value) if _is_period_or_interval(type(value)) else value for value in values], name)
    if any(map(_is_collection, kinds)) and name != "tid":
        if are_items:
            invalid = next(value for value in values if _is_collection(type(value)))
            raise InputError(f"An item is one value, and a basket holds {invalid!r}. Flatten it, or turn it into text.")
        return _build_list_array([value if _is_collection(type(value)) else [value] for value in values], name)
    if len(kinds) > 1:
        examples = {_get_base_type(value): value for value in values if value is not None and value == value}
        if examples.get(str) == "" and {value for value in values if isinstance(value, str)} == {""}:
            return _build_array([None if value == "" or value != value else value for value in values], name)
        if len(examples) > 1:
            description = " and ".join(f"{value!r} ({type(value).__name__})" for value in list(examples.values())[:2])
            raise InputError(f"The {name} values are of mixed types, such as {description}. Convert them to one type.")
    try:
        array = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError) as error:
        raise InputError(f"The {name} values cannot be stored in a column: {error}. Convert them to text.") from error
    return array.cast(pa.string()) if array.type == pa.null() else array


def _get_base_type(value: object) -> type:
    base_types = (bool, numbers.Integral, numbers.Real, str)
    return next((base_type for base_type in base_types if isinstance(value, base_type)), type(value))


def _is_period_or_interval(kind: type) -> bool:
    """Whether `kind` is pandas' Period or Interval, which must become text because Arrow stores it as numbers."""
    return kind.__module__.startswith("pandas") and kind.__name__ in ("Period", "Interval")


def _is_collection(kind: type) -> bool:
    return issubclass(kind, Iterable) and not issubclass(kind, str | bytes)
