-- The items of a recommender's table, with their counts.
SELECT $per, item, max(count) AS count
FROM (
  SELECT $per, consequent AS item, CASE WHEN antecedent IS NULL THEN count ELSE 0 END AS count FROM $model AS m
  UNION ALL
  SELECT $per, antecedent, 0 FROM $model AS m WHERE antecedent IS NOT NULL
) AS items
GROUP BY $per, item
