-- The training set, or a sample of it for a very large group. Baskets far above the median size are excluded, because
-- they contain most of the pairs and carry the least information about each.
WITH training AS MATERIALIZED (
  SELECT *
  FROM (
    SELECT b.rowid AS id, b.grp, b.items, b.size,
      b.variate * greatest(CAST(g.observed_baskets AS DOUBLE) / 2 / $max_baskets, 1) AS variate
    FROM $baskets AS b
    JOIN $groups AS g ON g.grp = b.grp
    WHERE b.is_training AND b.size > 1
  ) AS scaled
  WHERE variate < 1
),
medians AS (
  SELECT grp, min(size) AS size
  FROM (SELECT grp, size, cume_dist() OVER (PARTITION BY grp ORDER BY size ASC) AS quantile FROM training) AS ranked
  WHERE quantile >= 0.5
  GROUP BY grp
)
SELECT h.*
FROM training AS h JOIN medians AS m ON m.grp = h.grp WHERE h.size <= greatest($min_outlier_size, $median_ratio * m.size)
