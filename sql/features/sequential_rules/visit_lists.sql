-- A visit is a customer's rows at one time. Each gets its item list and that of the next visit.
-- A NULL item is encoded as 0, which is not an item number.
SELECT *, lead(items) OVER (PARTITION BY $customer ORDER BY visit_time ASC) AS next_items
FROM (
  SELECT $item_customer, l.visit_time, array_agg(coalesce(i.item_number, 0)) AS items
  FROM $transaction_items AS l
  LEFT JOIN $item_numbers AS i ON i.item = l.item
  WHERE l.tid1 IS NOT NULL
  GROUP BY $item_customer, l.visit_time
) AS visits
