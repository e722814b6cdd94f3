"""Finds the frequent itemsets: `count_items`, then `encode_baskets`, then `Miner.run_passes`.

Notation of Agrawal and Srikant: L_k is the frequent k-itemsets, C_k the candidate k-itemsets, and C^k their
tidlists, which pair each basket with the candidates that it contains.
"""

from sqlmine.mining.baskets import Baskets, encode_baskets
from sqlmine.mining.counting.pairs import count_pairs
from sqlmine.mining.item_counts import ItemCounts, SourceStatistics, count_items
from sqlmine.mining.level import Level, Pass
from sqlmine.mining.miner import Miner

__all__ = [
    "Baskets",
    "ItemCounts",
    "Level",
    "Miner",
    "Pass",
    "SourceStatistics",
    "count_items",
    "count_pairs",
    "encode_baskets",
]
