"""Adapters for competing miners, each from transaction items to an Arrow table of results."""

import numpy as np
import pyarrow as pa


def mine_with_pyfim(method, baskets, min_count, min_confidence):
    import fim

    mining_function = getattr(fim, method)
    if min_confidence is None:
        patterns = mining_function(baskets, supp=-min_count)
        return pa.table({"itemset": [row[0] for row in patterns], "count": [row[1] for row in patterns]})
    patterns = mining_function(
        baskets, target="r", supp=-min_count, conf=100 * min_confidence - 1e-9, zmin=2, mode="o", report="acl"
    )
    names = ["consequent", "antecedent", "count", "confidence", "lift"]
    return pa.table({name: [row[n] for row in patterns] for n, name in enumerate(names)})


def mine_with_rusket(method, lines, min_count):
    import rusket
    from scipy import sparse

    tids, items = (lines[name].combine_chunks().dictionary_encode() for name in ("tid", "item"))
    incidence_matrix = sparse.coo_array(
        (np.ones(len(lines), bool), (tids.indices.to_numpy(), items.indices.to_numpy()))
    )
    basket_count = len(tids.dictionary)
    # Subtract half a basket, because rusket omits itemsets whose count equals the threshold.
    patterns = rusket.mine(
        sparse.csr_matrix(incidence_matrix).astype(np.uint8),
        (min_count - 0.5) / basket_count,
        method=method,
        use_colnames=False,
    )
    codes = pa.table({"codes": pa.array(patterns["itemsets"], pa.list_(pa.int32()))})["codes"].combine_chunks()
    itemsets = pa.ListArray.from_arrays(codes.offsets, items.dictionary.take(codes.values))
    return pa.table(
        {"itemset": itemsets, "count": (patterns["support"].to_numpy() * basket_count).round().astype("int64")}
    )


def mine_with_mlxtend(method, baskets, min_count):
    import pandas as pd
    from mlxtend import frequent_patterns, preprocessing

    encoder = preprocessing.TransactionEncoder()
    frame = pd.DataFrame(encoder.fit_transform(baskets), columns=encoder.columns_)
    settings = {"low_memory": True} if method == "apriori" else {}
    patterns = getattr(frequent_patterns, method)(frame, (min_count - 0.5) / len(frame), use_colnames=True, **settings)
    counts = (patterns["support"] * len(frame)).round().astype("int64")
    return pa.table({"itemset": list(map(list, patterns["itemsets"])), "count": counts})
