-- The seed pairs of each group, by log-likelihood ratio. A pair must rank in the top 2 of one item and the top 20 of
-- the other, so that no cluster of items dominates the seeds.
WITH significant AS MATERIALIZED (
  SELECT *
  FROM (
    SELECT *, $log_likelihood_ratio AS log_likelihood_ratio
    FROM (
      SELECT a.grp, p.a, p.b, p.count, a.capacity * b.rate AS expected_count
      FROM $pairs AS p
      JOIN $rates AS a ON a.code = p.a
      JOIN $rates AS b ON b.code = p.b
      JOIN $groups AS g ON g.grp = a.grp
      -- min_count applies to all baskets. The factor 4 allows for sampling error in the training set.
      WHERE 4 * p.count >= g.min_count * least(0.5, CAST($max_baskets AS DOUBLE) / g.observed_baskets)
    ) AS pairs
    WHERE count >= $min_lift * expected_count
  ) AS scored
  WHERE log_likelihood_ratio >= $min_log_likelihood_ratio
),
by_item AS (
  SELECT *, row_number() OVER (PARTITION BY code ORDER BY log_likelihood_ratio DESC, a ASC, b ASC) AS pair_rank
  FROM (SELECT *, unnest([a, b]) AS code FROM significant) AS members
)
SELECT grp, a, b, count, expected_count
FROM (
  SELECT grp, a, b, count, expected_count,
    row_number() OVER (PARTITION BY grp ORDER BY log_likelihood_ratio DESC, a ASC, b ASC) AS pair_rank
  FROM by_item
  GROUP BY grp, a, b, count, expected_count, log_likelihood_ratio
  HAVING min(pair_rank) <= 2 AND max(pair_rank) <= 20
) AS ranked
WHERE pair_rank <= $max_seeds
