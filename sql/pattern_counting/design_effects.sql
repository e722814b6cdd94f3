-- Kish's design effect of each pattern: 1 if all its baskets have different customers, and n if one customer has all n.
SELECT p.pattern, coalesce(t.design_effect, 1) AS design_effect
FROM $patterns AS p
LEFT JOIN (
  SELECT prefix, CAST(sum(square_sum) AS DOUBLE) / CAST(sum(count_sum) AS DOUBLE) AS design_effect
  FROM $partials AS t
  GROUP BY prefix
) AS t ON t.prefix = p.prefix
