-- For a lower bound on the rule count: the itemsets with a confident one-item antecedent, counted by length.
-- Every larger antecedent that contains that item is confident too.
SELECT length, count(DISTINCT r.i1)
FROM $one_item_consequents AS r
JOIN (SELECT key AS item, count AS item_count FROM $keyed AS k WHERE length = 1 AND $can_reach_lift) AS s
  ON s.item = r.i2
WHERE CAST(r.count AS DOUBLE) / s.item_count >= $min_confidence
GROUP BY length
