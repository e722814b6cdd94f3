-- A superset of the `top` rules of each antecedent. A heap finds the minimum score, so that top_k_rules.sql does not
-- sort all rules.
WITH rules AS MATERIALIZED (SELECT * FROM $rules AS r)
SELECT r.*
FROM rules AS r
JOIN (
  SELECT antecedent, list_at(max(score, $top), $top) AS min_score FROM rules GROUP BY antecedent
) AS heaps ON heaps.antecedent = r.antecedent
WHERE coalesce(r.score >= heaps.min_score, heaps.min_score IS NULL)
