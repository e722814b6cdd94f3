-- Each pattern in each size class where it occurs. A basket that contains it has less capacity for other items than the
-- average basket of the class. An item with support p in the class occupies 1 - p of a position, and `occupancy` is the
-- sum of that over the pattern's items.
SELECT
  p.pattern, p.class, p.count, p.length,
  p.length - p.item_counts / k.n AS occupancy,
  k.n, k.mean_size, k.relative_variance, k.max_size
FROM (
  SELECT $per, c.pattern, c.class, c.count, count(*) AS length, CAST(sum(s.count) AS DOUBLE) AS item_counts
  FROM $counts AS c
  JOIN $members AS m ON m.pattern = c.pattern
  JOIN $counts AS s ON s.pattern = m.item_pattern AND s.class = c.class
  GROUP BY $per, c.pattern, c.class, c.count
) AS p
JOIN $classes AS k ON k.class = p.class AND $same_group
