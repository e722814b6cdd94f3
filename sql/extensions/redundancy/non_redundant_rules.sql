-- The rules for which no row of `generalizations` has at least the same confidence.
SELECT r.* FROM $rules AS r
ANTI JOIN (SELECT antecedent_key, consequent_key FROM $generalizations AS t WHERE is_as_confident) AS redundant
  ON redundant.antecedent_key = r.antecedent_key AND redundant.consequent_key = r.consequent_key
