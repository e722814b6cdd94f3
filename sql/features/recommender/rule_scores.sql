-- `smoothed_confidence` is a rule's confidence in weighted counts, with two corrections: half of the expected count is
-- subtracted, and 20 is added to the antecedent's count, which shrinks the estimates for rare items. `rarity` lets a
-- rare consequent compete with the popular items, which co-occur with every antecedent.
SELECT *, smoothed_confidence * power(rarity, $damping) AS score
FROM (
  SELECT *, excess / (antecedent_weight + 20) AS smoothed_confidence
  FROM (
    SELECT r.*, a.weighted_count AS antecedent_weight,
      r.weighted_count - a.weighted_count * c.count / c.n / 2 AS excess, 100 / c.weighted_count AS rarity
    FROM $rules AS r
    JOIN $items AS a ON a.code = r.antecedent
    JOIN $items AS c ON c.code = r.consequent
    WHERE c.is_product
  ) AS weighted
) AS r
WHERE excess > 0
