-- The one-sided Poisson test: P(X >= observed) for the expectation `mean`. Both are positive.
WITH tails AS (
  -- Sum the tail that leads away from the mean; at or below the mean that is the complement. Terms are scaled by
  -- exp(scale), about the inverse of the first term, to prevent underflow.
  SELECT observed, mean, start, step, start * ln(greatest(start, 1) / mean) - start + mean AS scale
  FROM (
    SELECT observed, mean,
      CAST(CASE WHEN observed > mean THEN observed ELSE observed - 1 END AS DOUBLE) AS start,
      CASE WHEN observed > mean THEN 1 ELSE -1 END AS step
    FROM (SELECT DISTINCT $observed AS observed, $mean AS mean FROM $rows AS r) AS tests
  ) AS t
),
terms AS (
  -- The log probability of exactly k events, with Stirling's series for log k!.
  SELECT observed, mean, step, scale, scale - (k * ln(greatest(k, 1) / mean) - k + mean) - CASE
    WHEN k = 0 THEN 0
    WHEN k < 8 THEN ln(CAST(list_at([1, 2, 6, 24, 120, 720, 5040], CAST(k AS INT)) AS DOUBLE)) - k * ln(k) + k
    ELSE ln(2 * pi() * k) / 2 + (1 - (1 - (2 - 1.5 / (k * k)) / (7 * k * k)) / (30 * k * k)) / (12 * k)
  END AS log_term
  FROM (
    SELECT *, start + step * j AS k
    FROM (
      -- Truncate the sum where the terms become negligible: by their ratio, or at eight standard deviations.
      SELECT *, series(0, CAST(least(
        1 + 30 / greatest(abs(ln(greatest(start, 1) / mean)), 0.000000001), 20 + 8 * sqrt(mean)
      ) AS BIGINT)) AS j
      FROM tails
    ) AS steps
  ) AS events
  WHERE k >= 0
),
sums AS (
  -- Sums of decimals are independent of row order, unlike sums of doubles.
  SELECT observed, mean, step,
    ln(CAST(sum(CAST(exp(greatest(log_term, -50)) AS DECIMAL(38, 20))) AS DOUBLE)) - scale AS log_tail
  FROM terms
  GROUP BY observed, mean, step, scale
)
SELECT r.*, CASE WHEN t.step = 1 THEN t.tail ELSE 1 - t.tail END AS p_value
FROM $rows AS r
JOIN (SELECT *, CASE WHEN log_tail > -740 THEN exp(log_tail) ELSE 0 END AS tail FROM sums) AS t
  ON t.observed = $observed AND t.mean = $mean
