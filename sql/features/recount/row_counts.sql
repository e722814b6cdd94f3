-- Join each row to its counts in its group. Side 0 is the full itemset, 1 the antecedent and 2 the consequent.
SELECT r.*, r.id AS itemset_key, CAST(list_size($items) AS INT) AS length,
  coalesce(c.count, 0) AS count,
  coalesce(c.antecedent_count, 0) AS antecedent_count,
  coalesce(c.consequent_count, 0) AS consequent_count
FROM $rows AS r
LEFT JOIN (
  SELECT p.id, c.class,
    max(CASE WHEN p.side = 0 THEN c.count END) AS count,
    max(CASE WHEN p.side = 1 THEN c.count END) AS antecedent_count,
    max(CASE WHEN p.side = 2 THEN c.count END) AS consequent_count
  FROM $counts AS c
  JOIN $patterns AS p ON p.rowid = c.pattern
  GROUP BY p.id, c.class
) AS c ON c.id = r.id AND c.class = r.class
