-- Each group's initial threshold, which excludes all but its `items` most frequent items.
-- Dense data has a higher bound: two items that are each in c of n transactions share at least 2c - n.
-- `min_cutoff` comes from next_cutoffs.sql. The group's itemsets are complete down to the count `cutoff`.
SELECT *, cutoff AS min_count
FROM (
  SELECT g.grp, $per, g.n, g.min_count AS requested_count,
    greatest(g.min_count, g.min_cutoff, coalesce(c.excluded_count + 1, 1),
      coalesce(2 * c.paired_count - g.n, 1)) AS cutoff
  FROM $groups AS g
  LEFT JOIN (
    SELECT grp,
      max(CASE WHEN count_rank = $items + 1 THEN occurrences END) AS excluded_count,
      max(CASE WHEN count_rank = $paired_items THEN occurrences END) AS paired_count
    FROM (
      SELECT grp, occurrences, row_number() OVER (PARTITION BY grp ORDER BY occurrences DESC) AS count_rank
      FROM $item_counts AS c
      WHERE item IS NOT NULL AND $predicate
    ) AS ranked
    GROUP BY grp
  ) AS c ON c.grp = g.grp
) AS thresholds
