-- Add the consequent's count and the measures, and keep the rules that reach the thresholds.
SELECT $items, r.count AS count, r.antecedent_count AS antecedent_count, r.consequent_count AS consequent_count,
  r.support AS support, r.confidence AS confidence, r.lift AS lift
FROM (
  SELECT $sides_columns, c.count AS consequent_count,
    CAST(s.count AS DOUBLE) / b.n AS support,
    CAST(s.count AS DOUBLE) / s.antecedent_count AS confidence,
    CAST(s.count AS DOUBLE) * b.n / (CAST(s.antecedent_count AS DOUBLE) * c.count) AS lift
  FROM $sides AS s
  JOIN $frequent_items AS c ON c.i1 = s.consequent
  CROSS JOIN $baskets AS b
) AS r
WHERE $predicate
