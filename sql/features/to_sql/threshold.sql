-- The minimum count whose support, count / n, reaches min_support. ceil(n * min_support) would be wrong: in floating
-- point, 100 * 0.07 is slightly above 7.
SELECT CASE
  WHEN floor(t.n * t.min_support) / nullif(t.n, 0) >= t.min_support THEN floor(t.n * t.min_support)
  ELSE floor(t.n * t.min_support) + 1
END AS min_count
FROM (SELECT b.n AS n, $min_support AS min_support FROM $baskets AS b) AS t
