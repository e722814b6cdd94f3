-- The sum of the rates of all visits that contain the antecedent.
SELECT r.*, coalesce(e.expected_count, 0) AS expected_count
FROM $rules AS r
LEFT JOIN (
  SELECT antecedent_id, consequent_id, sum(weight) AS expected_count FROM $products AS p GROUP BY antecedent_id, consequent_id
) AS e ON e.antecedent_id = r.antecedent_id AND e.consequent_id = r.consequent_id
