-- The default companion score: the excess of `count` over its expected value under independence.
-- Subtracting one standard deviation discounts pairs with very low counts. Dividing by `expected` would give lift,
-- which favors rare items, and dividing by its square root would favor popular ones. The power 3/4 lies between them.
SELECT *
FROM (
  SELECT *, (count - sqrt(CAST(count AS DOUBLE)) - expected) / sqrt(expected * sqrt(expected)) AS score
  FROM (SELECT *, CAST(antecedent_count AS DOUBLE) * consequent_count / n AS expected FROM $rules AS r) AS r
) AS scored
WHERE score > 0
