-- Each pair is counted once and yields one rule in each direction.
SELECT p.*, a.count AS antecedent_count, c.count AS consequent_count, c.label_rank, a.n
FROM (
  SELECT as_code(parent) AS antecedent, as_code(item) AS consequent, $counts FROM $pairs AS p
  UNION ALL
  SELECT as_code(item), as_code(parent), $counts FROM $pairs AS p
) AS p
JOIN $items AS a ON a.code = p.antecedent
JOIN $items AS c ON c.code = p.consequent
WHERE p.count >= a.min_count
