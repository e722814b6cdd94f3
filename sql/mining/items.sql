-- The items that may be frequent, for item_codes.sql. `label_rank` is an item's rank in label order.
SELECT
  CAST(row_number() OVER (ORDER BY c.item ASC, c.grp ASC) AS INT) AS label_rank,
  c.grp,
  c.item,
  c.occurrences,
  g.min_count
FROM $item_counts AS c
JOIN $groups AS g ON g.grp = c.grp
WHERE c.item IS NOT NULL AND c.occurrences >= $min_count AND $predicate
