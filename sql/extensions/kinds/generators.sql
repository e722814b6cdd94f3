-- Generators have no subset of the same count. The empty set has the count n.
-- Neither a generator nor its subsets contain a perfect extension, so `keyed` may omit such itemsets.
SELECT k.*
FROM $keyed AS k
ANTI JOIN (
  SELECT m.key
  FROM (SELECT key, count, unnest(item_keys) AS item_hash FROM $keyed AS k) AS m
  JOIN $keyed AS subset ON subset.key = xor(m.key, m.item_hash) AND subset.count = m.count
) AS non_generator ON non_generator.key = k.key
WHERE k.count < k.n
