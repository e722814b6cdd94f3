-- The rows whose item has a code in their group, with that code.
SELECT l.*, i.code
FROM $rows AS l
JOIN $items AS i ON i.item = l.item AND $same_group
