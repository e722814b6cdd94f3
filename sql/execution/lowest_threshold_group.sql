-- The group with the lowest min_count. Ties go to the group with the most frequent items.
SELECT g.n, g.min_count, $per
FROM $groups AS g
JOIN (SELECT grp, count(*) AS item_count FROM $items AS i GROUP BY grp) AS i ON i.grp = g.grp
ORDER BY g.min_count ASC, i.item_count DESC
LIMIT 1
