-- The row count of the next candidate join: n itemsets with the same parent give n(n-1) ordered pairs.
-- The second column excludes perfect extensions, and the third counts them.
SELECT
  coalesce(sum(n * (n - 1)), 0),
  coalesce(sum((n - implied) * (n - implied - 1)), 0),
  coalesce(sum(implied), 0)
FROM (
  SELECT count(*) AS n, count(*) FILTER (WHERE implied) AS implied FROM $frequent AS f GROUP BY parent
) AS siblings
