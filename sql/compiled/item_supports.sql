-- An item's support count is its row count minus its duplicates within baskets.
SELECT i.code, i.occurrences - coalesce(r.count, 0) AS count
FROM $items AS i
LEFT JOIN (SELECT code, count(*) AS count FROM $duplicates AS r GROUP BY code) AS r ON r.code = i.code
