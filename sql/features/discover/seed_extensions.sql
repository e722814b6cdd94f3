-- The items that co-occur with each seed pair, ranked by log-likelihood ratio, from a sample of the pair's baskets. An
-- item must occur in a third of the pair's excess over its expected count; otherwise the pair is the better bundle.
WITH seed_baskets AS MATERIALIZED (
  SELECT s.rowid AS seed, b.items, b.size
  FROM (SELECT items, size, variate, unnest(items) AS code FROM $baskets AS b) AS b
  JOIN $seeds AS s ON s.a = b.code
  WHERE b.variate * s.count < $sample_size AND list_includes(b.items, s.b)
),
cooccurrences AS (
  SELECT c.seed, c.code, c.count, h.capacity * r.rate AS expected_count
  FROM (
    SELECT seed, code, count(*) AS count
    FROM (SELECT seed, unnest(items) AS code FROM seed_baskets) AS numbered_items
    GROUP BY seed, code
  ) AS c
  JOIN (SELECT seed, count(*) AS count, CAST(sum(size - 2) AS DOUBLE) AS capacity FROM seed_baskets GROUP BY seed) AS h
    ON h.seed = c.seed
  JOIN $seeds AS s ON s.rowid = c.seed
  JOIN $rates AS r ON r.code = c.code
  WHERE c.code <> s.a AND c.code <> s.b AND c.count > 1 AND 3 * c.count >= h.count * (1 - s.expected_count / s.count)
)
SELECT seed, code, 2 + row_number() OVER (PARTITION BY seed ORDER BY log_likelihood_ratio DESC, code ASC) AS item_rank
FROM (SELECT *, $log_likelihood_ratio AS log_likelihood_ratio
  FROM cooccurrences WHERE count >= $min_lift * expected_count) AS scored
WHERE log_likelihood_ratio >= $min_log_likelihood_ratio
