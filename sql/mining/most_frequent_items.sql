-- For the summary: the five items with the highest row counts, over all groups.
SELECT CAST(item AS TEXT) AS name
FROM $counts AS c
WHERE item IS NOT NULL AND occurrences > 0
GROUP BY item
ORDER BY sum(occurrences) DESC, item ASC
LIMIT 5
