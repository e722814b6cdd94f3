-- One step of the search for generalizations: remove one more item from the antecedent.
-- Items are removed in ascending order of `item_hash`, so each subset is generated once.
SELECT
  s.antecedent_key,
  s.consequent_key,
  s.antecedent_item_keys,
  s.confidence,
  s.item_hash AS last_removed_hash,
  general.key AS general_key,
  CAST(full_itemset.count AS DOUBLE) / general.count >= s.confidence AS is_as_confident
FROM (
  SELECT antecedent_key, consequent_key, antecedent_item_keys, confidence, last_removed_hash, general_key,
    unnest(antecedent_item_keys) AS item_hash
  FROM $frontier AS o
  WHERE list_size(antecedent_item_keys) > $depth
) AS s
JOIN $keyed AS general ON general.key = xor(s.general_key, s.item_hash)
JOIN $keyed AS full_itemset ON full_itemset.key = xor(general.key, s.consequent_key)
WHERE $depth = 1 OR s.item_hash > s.last_removed_hash
