"""TIFU-KNN, implemented from its description in Hu, He, Gao and Zhang (SIGIR 2020).

A customer's vector is a time-decayed mean of their baskets. The prediction mixes it with the mean vector of the nearest
customers by Euclidean distance.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy import sparse

#: The number of customers whose distances to all others are in memory at once, per thread.
BLOCK_SIZE = 256
#: For an item that more than this fraction of the customers bought, a BLAS product is faster than a sparse one.
MIN_DENSE_FRACTION = 0.05


@dataclass(frozen=True)
class Hyperparameters:
    """The defaults are the authors' values for Ta-Feng."""

    neighbor_count: int = 300
    basket_decay: float = 0.9
    group_decay: float = 0.7
    own_weight: float = 0.7
    group_count: int = 7


def build_customer_vectors(customers, ages, items, hyperparameters):
    """Return a sparse customer-item matrix from distinct rows of 0-based indexes. The latest basket has age 0."""
    basket_counts = np.zeros(customers.max() + 1, ages.dtype)
    np.maximum.at(basket_counts, customers, ages + 1)
    basket_counts = basket_counts[customers]
    # Groups have equal sizes, except for the oldest, which has the remainder.
    full_sizes = -(-basket_counts // hyperparameters.group_count)
    group_ages, ages_in_group = np.divmod(ages, full_sizes)
    group_sizes = np.minimum(full_sizes, basket_counts - group_ages * full_sizes)
    group_counts = -(-basket_counts // full_sizes)
    decays = hyperparameters.basket_decay**ages_in_group * hyperparameters.group_decay**group_ages
    return sparse.csr_array(((decays / group_sizes / group_counts).astype(np.float32), (customers, items)))


def predict_next_baskets(vectors, top, hyperparameters):
    """Return the indexes of each customer's `top` items, in no particular order."""
    customer_count, own_weight = vectors.shape[0], hyperparameters.own_weight
    neighbor_count = min(hyperparameters.neighbor_count, customer_count - 1)
    is_dense = np.bincount(vectors.indices) > MIN_DENSE_FRACTION * customer_count
    dense_columns, sparse_columns = vectors[:, is_dense].toarray(), vectors[:, ~is_dense]
    inverted_index, half_squared_norms = sparse_columns.T.tocsr(), vectors.power(2).sum(axis=1) / 2

    def predict_block(start):
        block = slice(start, min(start + BLOCK_SIZE, customer_count))
        # For a fixed u, |v|^2 / 2 - u.v has the same order as |u - v|.
        distances = half_squared_norms - dense_columns[block] @ dense_columns.T
        distances -= (sparse_columns[block] @ inverted_index).toarray()
        np.fill_diagonal(distances[:, block], np.inf)
        neighbors = np.argpartition(distances, neighbor_count - 1)[:, :neighbor_count].astype(np.int32).ravel()
        weights = np.full(len(neighbors), (1 - own_weight) / neighbor_count, np.float32)
        offsets = np.arange(0, len(neighbors) + 1, neighbor_count, dtype=np.int32)
        neighbor_weights = sparse.csr_array((weights, neighbors, offsets), shape=distances.shape)
        scores = (neighbor_weights @ vectors).toarray() + own_weight * vectors[block].toarray()
        return np.argpartition(-scores, top - 1)[:, :top].copy()

    with ThreadPoolExecutor(os.process_cpu_count()) as executor:
        return np.concatenate(list(executor.map(predict_block, range(0, customer_count, BLOCK_SIZE))))
