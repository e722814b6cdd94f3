-- The fields of `ParentStatistics`, from which the cost model estimates the size of C^(k-1).
SELECT
  sum(p.tidlist_rows),
  sum(s.count),
  sum(CAST(s.count AS DOUBLE) * p.parent_count * p.parent_count) / sum(p.parent_count * p.parent_count)
FROM (SELECT i1, count(*) AS parent_count, sum(count) AS tidlist_rows FROM $parents AS p GROUP BY i1) AS p
JOIN (SELECT i1, count FROM $frequent_items AS s) AS s ON s.i1 = p.i1
