-- The rows of the patterns in `tests`, with their p-values.
SELECT r.*, t.p_value
FROM $rows AS r
JOIN $tests AS t ON t.id = r.id
