-- After a pass, raise each group's threshold to the highest count that has `top` itemsets that are guaranteed
-- to yield a result row, or `budget` itemsets in total.
-- Shorter itemsets win ties, so later passes need a count above the cutoff.
SELECT g.grp, $per, g.n, CASE WHEN r.cutoff IS NULL THEN g.requested_count ELSE 0 END AS requested_count,
  greatest(g.cutoff, coalesce(r.cutoff, 0)) AS cutoff,
  greatest(g.min_count, coalesce(r.cutoff + $tie_increment, 0)) AS min_count
FROM $groups AS g
LEFT JOIN (
  SELECT grp, max(count) AS cutoff
  FROM (
    SELECT grp, count,
      sum(itemset_count) OVER (PARTITION BY grp ORDER BY count DESC) AS itemset_count,
      sum(result_count) OVER (PARTITION BY grp ORDER BY count DESC) AS result_count
    FROM (
      SELECT grp, count, count(*) AS itemset_count, count(*) FILTER (WHERE yields_result) AS result_count
      FROM $itemsets AS f
      GROUP BY grp, count
    ) AS by_count
  ) AS running
  WHERE result_count >= $top OR itemset_count >= $budget
  GROUP BY grp
) AS r ON r.grp = g.grp
