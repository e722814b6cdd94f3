-- Flag the rules that reach min_confidence and can reach min_lift. Moving an item from antecedent to consequent
-- raises neither the confidence nor the upper bound on lift, so only flagged rules are extended.
SELECT $items, r.key, r.count, r.length,
  CAST(r.count AS DOUBLE) / a.antecedent_count >= $min_confidence AND a.can_reach_lift AS is_confident
FROM $candidates AS r
JOIN (SELECT key AS antecedent_key, count AS antecedent_count, $can_reach_lift AS can_reach_lift FROM $keyed AS k) AS a
  ON a.antecedent_key = $antecedent_key
