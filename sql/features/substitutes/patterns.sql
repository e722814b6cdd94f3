-- The pairs as input for `count_patterns`.
SELECT 0 AS per1, [a.item, b.item] AS items, p.i1, p.i2
FROM $pairs AS p
JOIN $items AS a ON a.code = p.i1
JOIN $items AS b ON b.code = p.i2
