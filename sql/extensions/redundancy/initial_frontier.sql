-- The start of the search for generalizations: each rule with its full antecedent.
SELECT antecedent_key, consequent_key, antecedent_item_keys, antecedent_key AS general_key,
  antecedent_key AS last_removed_hash, CAST(count AS DOUBLE) / antecedent_count AS confidence
FROM $rules AS r
