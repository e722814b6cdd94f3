-- The visits that contain an item of a side, and whether they contain all of them.
SELECT l.customer, l.visit, m.side, count(DISTINCT l.item) = m.side_length AS is_complete
FROM $transaction_items AS l
JOIN (
  SELECT $per, side, list_size(items) AS side_length, unnest(items) AS item
  FROM (SELECT DISTINCT $per, $side_id AS side, $side AS items FROM $rules AS r) AS sides
) AS m ON m.item - $item_offset = l.item AND $same_group
GROUP BY l.customer, l.visit, m.side, m.side_length
