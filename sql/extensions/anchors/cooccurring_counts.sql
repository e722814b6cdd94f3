-- The counts of the items that are frequent in the transactions that contain an anchor.
SELECT c.*
FROM $counts AS c
JOIN $anchored_counts AS a ON a.item = c.item AND a.grp = c.grp
JOIN $groups AS g ON g.grp = c.grp
WHERE a.occurrences >= g.min_count
