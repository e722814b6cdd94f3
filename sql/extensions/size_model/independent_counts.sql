-- The expected count of a pattern if all its items depend on each other only through basket size. In each size class it
-- is n times the product of the items' supports, corrected for each pair that competes for capacity.
SELECT pattern,
  sum(n * exp(log_support - (occupancy * occupancy - squared_occupancy) / 2 * pair_penalty)) AS independent_count
FROM (
  SELECT m.pattern, s.n, 1 / s.mean_size - s.relative_variance AS pair_penalty,
    sum(ln(s.count / s.n)) AS log_support, sum(s.occupancy) AS occupancy,
      sum(s.occupancy * s.occupancy) AS squared_occupancy
  FROM $pattern_lengths AS w
  JOIN $members AS m ON m.pattern = w.pattern
  JOIN $profiles AS s ON s.pattern = m.item_pattern
  GROUP BY m.pattern, w.length, s.class, s.n, s.mean_size, s.relative_variance, s.max_size
  HAVING count(*) = w.length AND w.length <= s.max_size
) AS by_class
GROUP BY pattern
