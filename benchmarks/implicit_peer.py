"""The library `implicit` as a peer. It has no build for Python 3.15, so this script runs in an environment of its own.

`time FILE` prints the seconds from a DuckDB table to a fitted cosine model.
`hit-rates FILE` prints each model's hit rate.
"""

import hashlib
import json
import sys
import time
import warnings
from collections import Counter

import duckdb
import numpy as np
import scipy.sparse
from implicit import nearest_neighbours

TOP = 10
MODELS = {
    "cosine": nearest_neighbours.CosineRecommender,
    "TF-IDF": nearest_neighbours.TFIDFRecommender,
    "BM25": nearest_neighbours.BM25Recommender,
}


def fetch_matrix(con):
    """A matrix of baskets by items, with the tids of its rows and the items of its columns."""
    lines = con.sql("SELECT tid, item FROM t").to_arrow_table()
    tids, items = (column.combine_chunks().dictionary_encode() for column in lines.columns)
    cells = tids.indices.to_numpy(), items.indices.to_numpy()
    return scipy.sparse.csr_matrix((np.ones(len(tids), bool), cells)).astype(float), tids.dictionary, items.dictionary


def fit_model(model_class, baskets, neighbour_count):
    model = model_class(K=neighbour_count)
    with warnings.catch_warnings(action="ignore"):  # It warns of a conversion that it makes itself.
        model.fit(baskets, show_progress=False)
    return model


def measure_seconds(con):
    durations = []
    for _ in range(2):
        start = time.perf_counter()
        fit_model(MODELS["cosine"], fetch_matrix(con)[0], TOP + 1)
        durations.append(time.perf_counter() - start)
    return min(durations)


def measure_hit_rates(con):
    """Each model is asked for the same hidden items as `evaluate`."""
    baskets, tids, items = fetch_matrix(con)
    tids, items = np.array(tids.to_pylist()), items.to_pylist()
    is_later = np.isin(tids, [tid for (tid,) in con.sql("SELECT DISTINCT tid FROM t WHERE is_later").fetchall()])
    models = {name: fit_model(model_class, baskets[~is_later], 20) for name, model_class in MODELS.items()}
    hits, case_count = Counter(), 0
    for tid, basket in zip(tids[is_later], baskets[is_later], strict=True):
        if basket.nnz > 1:
            hidden = min(basket.indices, key=lambda code: hashlib.md5(f"0:{tid}:{items[code]}".encode()).digest())
            basket.data[basket.indices == hidden] = 0
            basket.eliminate_zeros()
            # The cart's own items come back with a score of zero, so ask for enough to leave them out.
            for name, model in models.items():
                recommended, _ = model.recommend(0, basket, N=TOP + basket.nnz)
                hits[name] += hidden in recommended[~np.isin(recommended, basket.indices)][:TOP]
            case_count += 1
    return {name: hits[name] / case_count for name in MODELS}


if __name__ == "__main__":
    command, path = sys.argv[1:]
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.read_parquet(path).create("t")
        print(json.dumps({"time": measure_seconds, "hit-rates": measure_hit_rates}[command](connection)))
