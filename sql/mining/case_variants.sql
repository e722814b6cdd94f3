-- Examples of items that differ only in letter case.
SELECT min(item), max(item)
FROM $counts AS c
WHERE occurrences > 0
GROUP BY lower(item)
HAVING min(item) <> max(item)
ORDER BY 1 ASC
LIMIT 3
