-- The items that occur, each with a pseudo-random key that depends only on its rank by label within its group.
SELECT
  portable_hash(row_number() OVER (PARTITION BY c.grp ORDER BY c.item ASC)) AS key,
  c.grp,
  $per,
  c.item
FROM $item_counts AS c
JOIN $groups AS g ON g.grp = c.grp
WHERE c.item IS NOT NULL AND c.occurrences > 0
