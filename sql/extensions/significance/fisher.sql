-- The one-sided Fisher test, once for each distinct 2x2 table: the probability of `count` or more shared
-- baskets. It is the probability of the first table in the tail, times the sum of the tail relative to it.
WITH tails AS MATERIALIZED (
  -- Sum the tail that leads away from the mean; below the mean that is the complement.
  SELECT n, min_margin, max_margin, count, is_upper, total, a,
    CASE WHEN is_upper THEN c ELSE total - c END AS c,
    CASE WHEN is_upper THEN x ELSE a - x + 1 END AS x
  FROM (
    SELECT *, CAST(n AS DOUBLE) AS total, CAST(min_margin AS DOUBLE) AS a, CAST(max_margin AS DOUBLE) AS c,
      CAST(count AS DOUBLE) AS x, CAST(count AS DOUBLE) * n > CAST(min_margin AS DOUBLE) * max_margin AS is_upper
    FROM $tables AS t
  ) AS t
),
first_table AS (
  -- Its log is a sum over 4 cells, 4 margins and the total. Each log k! is split into k log k - k and
  -- a small rest. The large parts add up to cell * log(cell / expected), which keeps its precision
  -- at a billion baskets, where differences of log-factorials lose five digits.
  SELECT n, min_margin, max_margin, count, sum(CASE
    WHEN k = 0 THEN 0
    ELSE CASE WHEN term_index <= 5 THEN -1 ELSE 1 END * CASE
      WHEN k < 8 THEN ln(CAST(list_at([1, 2, 6, 24, 120, 720, 5040], CAST(k AS INT)) AS DOUBLE)) - k * ln(k) + k
      ELSE ln(2 * pi() * k) / 2 + (1 - (1 - (2 - 1.5 / (k * k)) / (7 * k * k)) / (30 * k * k)) / (12 * k)
    END - CASE
      WHEN term_index > 4 THEN 0
      WHEN abs(u) < 0.001 THEN k * u * (1 - u * (0.5 - u * (1 - u * (0.75 - u * 0.6)) / 3))
      ELSE k * ln(1 + u)
    END
  END) AS log_probability
  FROM (
    SELECT *,
      list_at([x, total - a - c + x, a - x, c - x, total, a, c, total - a, total - c], term_index) AS k,
      -- cell / expected - 1
      (x * total - a * c)
        / list_at([a * c, (total - a) * (total - c), -a * (total - c), -c * (total - a)], least(term_index, 4)) AS u
    FROM (SELECT *, series(1, 9) AS term_index FROM tails WHERE x <= least(a, c)) AS indexed
  ) AS terms
  GROUP BY n, min_margin, max_margin, count
),
rest AS (
  SELECT n, min_margin, max_margin, count, ln(sum(exp(greatest(log_term, -700)))) AS log_sum
  FROM (
    SELECT n, min_margin, max_margin, count,
      sum(CASE
        WHEN j = 0 THEN 0
        ELSE ln((a - x - j + 1) * (c - x - j + 1) / ((x + j) * (total - a - c + x + j)))
      END) OVER (PARTITION BY n, min_margin, max_margin, count ORDER BY j ASC) AS log_term
    FROM (
      -- Stop where the terms no longer show: by their falling ratio, or nine deviations out.
      SELECT *, series(0, CAST(least(
        a - x,
        c - x,
        1 + 36 / greatest(ln((x + 1) * (total - a - c + x + 1) / greatest((a - x) * (c - x), 1)), 0.000000001),
        40 + 9 * sqrt(a * c / total)
      ) AS BIGINT)) AS j
      FROM tails
      WHERE x <= least(a, c)
    ) AS steps
  ) AS terms
  GROUP BY n, min_margin, max_margin, count
)
SELECT n, min_margin, max_margin, count, CASE WHEN is_upper THEN tail ELSE 1 - tail END AS p_value
FROM (
  SELECT n, min_margin, max_margin, count, is_upper,
    CASE WHEN log_probability + log_sum > -740 THEN exp(log_probability + log_sum) ELSE 0 END AS tail
  FROM tails
  LEFT JOIN first_table USING (n, min_margin, max_margin, count)
  LEFT JOIN rest USING (n, min_margin, max_margin, count)
) AS sums
