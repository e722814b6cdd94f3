-- The lift of two rare, independent items: mean(s * (s - 1)) / mean(s)^2 over the basket sizes s of a group. Groups are
-- weighted by their row counts.
SELECT sum(pair_count * n / item_count) / sum(item_count)
FROM (
  SELECT count(*) AS n, CAST(sum(size) AS DOUBLE) AS item_count, CAST(sum(size * (size - 1)) AS DOUBLE) AS pair_count
  FROM $sizes AS s
  GROUP BY $per
) AS by_group
