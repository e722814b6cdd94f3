-- For each item of a pattern, the id of the pattern that contains only that item.
SELECT m.*, s.rowid AS item_pattern
FROM (SELECT $per, rowid AS pattern, unnest(items) AS item FROM $patterns AS p) AS m
JOIN $patterns AS s ON list_size(s.items) = 1 AND list_at(s.items, 1) = m.item AND $same_group
