-- The item number of each requested item that occurs in the source.
SELECT r.item_index, i.item_number
FROM $requested AS r
JOIN $item_numbers AS i ON i.item = r.item
