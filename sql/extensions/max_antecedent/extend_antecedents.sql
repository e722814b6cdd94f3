-- Extend each antecedent by one item of the full itemset, if the consequent stays non-empty.
-- Items are added in ascending order of `item_hash`, so each antecedent is generated once.
SELECT itemset_key, count, length, item_keys, xor(antecedent_key, item_hash) AS antecedent_key, item_hash AS last_item_hash
FROM (SELECT *, unnest(item_keys) AS item_hash FROM $antecedents AS a WHERE length > $size) AS a
WHERE last_item_hash IS NULL OR item_hash > last_item_hash
