-- The pairs whose items are in different categories, or those whose items are in the same one.
SELECT p.*
FROM $pairs AS p
JOIN $categories AS l ON l.code = $left
JOIN $categories AS r ON r.code = $right
WHERE (l.category_number <> r.category_number) = $is_cross
