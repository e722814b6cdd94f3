-- Each candidate with the split that has the highest expected count; exceeding it implies exceeding all splits. Baskets
-- of one customer are correlated, so tests and ranks divide counts by Kish's `design_effect`.
SELECT s.bundle, s.per1, s.pattern, s.items, s.count, s.expected_count, s.antecedent, s.consequent, s.antecedent_count,
  CAST(r.design_effect AS DOUBLE) AS design_effect
FROM (
  SELECT *,
    row_number() OVER (PARTITION BY bundle ORDER BY CAST(expected_count AS DECIMAL(38, 9)) DESC, mask DESC)
      AS split_rank
  FROM $splits AS s
) AS s
JOIN $design_effects AS r ON r.items = s.items
WHERE s.split_rank = 1
