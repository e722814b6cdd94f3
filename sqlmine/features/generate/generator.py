"""Agrawal and Srikant's synthetic data: each basket is filled from weighted, randomly corrupted patterns."""

import os
import random
import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from math import exp, lgamma, log, sqrt
from typing import Any

lazy import pyarrow as pa
lazy import pyarrow.compute as pc

from sqlmine import backends
from sqlmine.errors import InputError
from sqlmine.execution.run import open_workspace
from sqlmine.options import (
    validate_connection,
    validate_file_path,
    validate_flag,
    validate_integer,
    validate_positive_integer,
    validate_text,
)
from sqlmine.results import files, saving

_NAME_PATTERN = re.compile(r"T(\d+(?:\.\d+)?)\.?I(\d+(?:\.\d+)?)\.?D(\d+(?:\.\d+)?)([KM]?)", re.IGNORECASE)
_BATCH_BASKETS = 100_000
_CORRELATION = 0.5
_CORRUPTION_MEAN, _CORRUPTION_VARIANCE = 0.5, 0.1


@dataclass(frozen=True)
class _Parameters:
    basket_size: float
    pattern_size: float
    basket_count: int
    item_count: int
    pattern_count: int


def generate(
    name: str = "T10.I4.D100K",
    *,
    seed: int = 0,
    n_items: int = 1000,
    n_patterns: int = 2000,
    output: str | os.PathLike[str] | None = None,
    con: object = None,
    into: str | None = None,
    replace: bool = False,
) -> pa.Table | None:
    """Make rows of (tid, item). `T10.I4.D100K` is 100,000 baskets of mean size 10 from patterns of mean size 4.

    The rows stream to the file `output` or to the table `into` on `con`. With neither, they come
    back as an Arrow table. The same arguments give the same rows.
    """
    parameters = _parse_name(
        validate_text("name", name),
        validate_positive_integer("n_items", n_items),
        validate_positive_integer("n_patterns", n_patterns),
    )
    if (output is not None and into is not None) or (into is None) != (con is None):
        raise InputError("Pass either output (--output), or both into (--into) and con (--db).")
    seed, replace = validate_integer("seed", seed), validate_flag("replace", replace)
    schema = pa.schema({"tid": pa.int64(), "item": pa.int32()})
    reader = pa.RecordBatchReader.from_batches(schema, _generate_batches(parameters, random.Random(seed), schema))
    if output is not None:
        target = validate_file_path("output", output)
        files.infer_file_format(target)
        with files.replace_atomically(target) as staging_path:
            files.write_arrow(reader, staging_path)
    elif into is not None:
        into, engine = validate_text("into", into), backends.connect(validate_connection("con", con))
        with open_workspace(engine) as (workspace, _):
            saving.save_rows(
                engine, workspace.upload_rows(reader), into, replace, f"Synthetic baskets {name}, seed {seed}"
            )
        engine.release_connection()
    else:
        return reader.read_all()
    return None


def _parse_name(name: str, items: int, patterns: int) -> _Parameters:
    match = _NAME_PATTERN.fullmatch(name)
    if not match:
        raise InputError(f"{name!r} does not name a data set. The form is T10.I4.D100K.")
    baskets = round(float(match[3]) * {"": 1, "K": 10**3, "M": 10**6}[match[4].upper()])
    parameters = _Parameters(float(match[1]), float(match[2]), baskets, items, patterns)
    if not (1 <= parameters.basket_size <= items and 1 <= parameters.pattern_size <= items < 2**31 and baskets):
        raise InputError(f"In {name!r}, T and I must be from 1 to n_items ({items:,}), and D at least 1.")
    return parameters


def _build_size_cdf(mean: float) -> list[float]:
    """The cumulative distribution of the sizes 0, 1, 2..: 1 plus a Poisson variate, with the given `mean`."""
    poisson_mean = max(mean - 1, 1e-12)
    probabilities = (
        exp(k * log(poisson_mean) - poisson_mean - lgamma(k + 1))
        for k in range(int(poisson_mean + 10 * sqrt(poisson_mean) + 10))
    )
    return [0.0, *accumulate(probabilities)]


def _generate_patterns(parameters: _Parameters, rng: random.Random) -> list[list[int]]:
    size_cdf = _build_size_cdf(parameters.pattern_size)
    patterns: list[list[int]] = [[]]
    for _ in range(parameters.pattern_count):
        size = min(bisect(size_cdf, rng.random()), parameters.item_count)
        shared_count = min(round(size * rng.expovariate(1 / _CORRELATION)), size, len(patterns[-1]))
        items = set(rng.sample(patterns[-1], shared_count))
        while len(items) < size:
            items.add(rng.randrange(parameters.item_count))
        patterns.append(sorted(items))
    return patterns[1:]


def _sample_patterns(parameters: _Parameters, rng: random.Random) -> Iterator[list[int]]:
    """Yield patterns sampled by weight, each with items dropped according to its corruption level."""
    patterns = _generate_patterns(parameters, rng)
    weights = list(accumulate(rng.expovariate(1) for _ in patterns))
    levels = [rng.gauss(_CORRUPTION_MEAN, sqrt(_CORRUPTION_VARIANCE)) for _ in patterns]
    # A level of 1 drops every item; if all patterns had it, no basket would ever be filled.
    corrupted = [(pattern, min(level, 0.99)) for pattern, level in zip(patterns, levels, strict=True)]
    uniform = rng.random
    while True:
        for pattern, level in rng.choices(corrupted, cum_weights=weights, k=10_000):
            if uniform() < level:
                pattern = pattern.copy()
                del pattern[int(uniform() * len(pattern))]
                while pattern and uniform() < level:
                    del pattern[int(uniform() * len(pattern))]
            if pattern:
                yield pattern


def _generate_batches(parameters: _Parameters, rng: random.Random, schema: Any) -> Iterator[pa.RecordBatch]:
    next_pattern, uniform, size_cdf = (
        _sample_patterns(parameters, rng).__next__,
        rng.random,
        _build_size_cdf(parameters.basket_size),
    )
    pattern = next_pattern()
    for start in range(0, parameters.basket_count, _BATCH_BASKETS):
        items: list[int] = []
        offsets = [0]
        for _ in range(min(_BATCH_BASKETS, parameters.basket_count - start)):
            basket = set(pattern)
            capacity = bisect(size_cdf, uniform()) - len(pattern)
            pattern = next_pattern()
            while capacity > 0:
                capacity -= len(pattern)
                if capacity < 0 and uniform() < 0.5:
                    break  # The pattern does not fit, and starts the next basket.
                basket.update(pattern)
                pattern = next_pattern()
            items += basket
            offsets.append(len(items))
        lists = pa.ListArray.from_arrays(offsets, pa.array(items, pa.int32()))
        yield pa.record_batch([pc.add(pc.list_parent_indices(lists), start + 1), lists.values], schema=schema)
