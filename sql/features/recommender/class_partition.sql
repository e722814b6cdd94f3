-- Whether the consequents partition the baskets: their counts sum to `n` in some group, and exceed it in none.
SELECT CASE WHEN max(excess) = 0 AND max(consequent_size) = 1 THEN 1 ELSE 0 END AS is_partition
FROM (
  SELECT sum(consequent_count) - max(n) AS excess, max(list_size(consequent)) AS consequent_size
  FROM (SELECT DISTINCT $per, consequent, consequent_count, n FROM $rules AS r) AS consequents
  GROUP BY $per
) AS totals
