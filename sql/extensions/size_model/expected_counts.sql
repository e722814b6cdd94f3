-- The expected count of a rule if its sides depend on each other only through basket size. In each size class it is a *
-- c / n, times a correction for the capacity that one side leaves to the other. For two rare items the correction is
-- mean(s * (s - 1)) / mean(s)^2 over the basket sizes s of the class.
WITH sides AS MATERIALIZED (
  SELECT r.*, a.rowid AS antecedent_pattern, c.rowid AS consequent_pattern
  FROM $rules AS r
  JOIN $patterns AS a ON a.items = r.antecedent AND $antecedent_group
  JOIN $patterns AS c ON c.items = r.consequent AND $consequent_group
),
by_class AS (
  SELECT
    s.antecedent_pattern,
    s.consequent_pattern,
    CAST(a.count AS DOUBLE) * c.count / a.n AS independent_count,
    a.occupancy * c.occupancy AS occupancy,
    least(a.length, c.length) AS min_length,
    greatest(a.mean_size, a.length + c.length) AS size,
    a.relative_variance
  FROM sides AS s
  JOIN $profiles AS a ON a.pattern = s.antecedent_pattern
  JOIN $profiles AS c ON c.pattern = s.consequent_pattern AND c.class = a.class
  WHERE a.length + c.length <= a.max_size
),
totals AS (
  -- Each item of the shorter side competes for the capacity that the previous items left. Sums of decimals are
  -- independent of row order, unlike sums of doubles.
  SELECT antecedent_pattern, consequent_pattern, sum(CAST(
    independent_count * power(1 - occupancy / min_length * (1 / (size - (min_length - 1) * 0.5) - relative_variance),
      min_length)
    AS DECIMAL(38, 20))) AS total
  FROM by_class
  GROUP BY antecedent_pattern, consequent_pattern
)
SELECT s.*, coalesce(CAST(t.total AS DOUBLE), 0) AS expected_count
FROM sides AS s
LEFT JOIN totals AS t ON t.antecedent_pattern = s.antecedent_pattern AND t.consequent_pattern = s.consequent_pattern
