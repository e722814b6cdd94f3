-- The basket count n of each group, and min_support and min_count combined into one min_count.
-- Without `per`, the source is one group. `observed_baskets` is the basket count in the source.
SELECT
  $grp AS grp,
  $per,
  n,
  -- The minimum count whose reported support, count / n, reaches the threshold.
  -- The product can be off by one either way: 100 * 0.07 is just above 7.
  CAST(greatest($min_count, CASE
    WHEN CAST(estimate - 1 AS DOUBLE) / n >= $min_support THEN estimate - 1
    WHEN CAST(estimate AS DOUBLE) / n >= $min_support THEN estimate
    ELSE estimate + 1
  END) AS BIGINT) AS min_count,
  observed_baskets
FROM (
  SELECT *, CAST(ceil(n * $min_support) AS BIGINT) AS estimate
  FROM (
    SELECT *, coalesce($n_transactions, observed_baskets) AS n FROM $group_sizes AS s
  ) AS sizes
) AS estimates
