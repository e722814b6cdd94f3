-- Closed itemsets have no superset of the same count, and maximal itemsets have no frequent superset.
-- It suffices to check the supersets with one more item that contain all their perfect extensions:
-- if an itemset can be extended, its extension by the item with the highest code is such a superset.
SELECT k.*
FROM $keyed AS k
ANTI JOIN (
  SELECT xor(key, item_hash) AS subset_key, count
  FROM (SELECT key, count, unnest(item_keys) AS item_hash FROM $keyed AS k) AS members
) AS superset ON superset.subset_key = k.key AND ($is_maximal OR superset.count = k.count)
