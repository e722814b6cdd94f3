-- The number of items that have more rows than transactions.
SELECT count(*)
FROM $items AS i
LEFT JOIN $frequent_items AS s ON s.i1 = i.code
WHERE coalesce(s.count, 0) <> i.occurrences
