-- The taxonomy in item numbers, once for the antecedent side (0) and once for the consequent side (1).
SELECT l.item_number + side AS label, a.item_number + side AS ancestor
FROM $ancestors AS t
JOIN $item_numbers AS l ON l.item = t.label
JOIN $item_numbers AS a ON a.item = t.ancestor
CROSS JOIN (SELECT 0 AS side UNION ALL SELECT 1) AS sides
