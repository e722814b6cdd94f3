-- Statistics of each size class. `relative_variance` is the variance of the basket sizes divided by the squared mean.
SELECT
  $per,
  class,
  CAST(count(*) AS DOUBLE) AS n,
  CAST(sum(size) AS DOUBLE) / count(*) AS mean_size,
  CAST(sum(CAST(size AS BIGINT) * size) AS DOUBLE) * count(*) / sum(size) / sum(size) - 1 AS relative_variance,
  max(size) AS max_size
FROM $baskets AS b
GROUP BY $per, class
