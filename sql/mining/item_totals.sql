-- Over the items that may be frequent: the row count, the lowest min_count, and the largest item count of a group.
SELECT sum(occurrences), min(min_count), max(item_count)
FROM (
  SELECT sum(occurrences) AS occurrences, min(min_count) AS min_count, count(*) AS item_count
  FROM $items AS i
  GROUP BY grp
) AS by_group
