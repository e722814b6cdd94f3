-- Each itemset that can generate rules, with an empty antecedent.
SELECT key AS itemset_key, count, length, item_keys, xor(key, key) AS antecedent_key, nullif(key, key) AS last_item_hash
FROM $keyed AS k
WHERE length >= $min_length AND $predicate
