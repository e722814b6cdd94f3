-- The confirmed bundles that reach the thresholds in all baskets, with two log-likelihood ratios: `split_score` against
-- the best split, and `total_score` against independent items. The second grows with each strongly associated item.
-- Both are rounded to three decimals, so that floating-point error cannot affect the order.
SELECT
  b.*,
  t.p_value,
  CAST(round(1000 * $split_ratio / b.design_effect) AS BIGINT) AS split_score,
  CAST(round(1000 * $total_ratio / b.design_effect) AS BIGINT) AS total_score
FROM $bundles AS b
JOIN $tests AS t ON t.items = b.items
JOIN $independent AS i ON i.pattern = b.pattern
JOIN $groups AS g ON g.grp = b.per1
WHERE b.count >= g.min_count AND b.count >= $min_lift * b.expected_count AND b.count > i.independent_count
