-- Each purchase with the range of baskets whose window contains it. Baskets covered by the item's previous purchase
-- are skipped, so an item's ranges never overlap and the work is linear in the output.
-- `covered` is last_followed, or `opened` to skip the previous purchase's own basket too.
SELECT $output_columns, item_number, last_followed,
  greatest(first_followed, CASE WHEN lag(item_number) OVER by_item = item_number THEN lag($covered) OVER by_item + 1 ELSE 0 END)
    AS first_followed
FROM (
  SELECT $item_columns, t.tid1, t.event_number, t.opened, t.first_followed, t.last_followed, i.item_number
  FROM $transaction_items AS l
  JOIN $timeline AS t ON t.visit_time = l.visit_time AND t.tid1 = l.tid1 AND $same_group
  LEFT JOIN $item_numbers AS i ON i.item = l.item
) AS numbered_items
WINDOW by_item AS (PARTITION BY $customer ORDER BY item_number ASC, event_number ASC)
