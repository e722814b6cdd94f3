-- Each itemset with each of its items as the consequent. In a rule, i1 is the key of the full itemset and i2
-- onwards are the hashes of the consequent's items, so the candidate join can extend it like an itemset.
SELECT i1, i2, xor(item_key(i1), item_key(i2)) AS key, count, length
FROM (
  SELECT key AS i1, count, length, unnest(item_keys) AS i2 FROM $keyed AS k WHERE length >= $min_length AND $predicate
) AS consequents
