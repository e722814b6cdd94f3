-- The items of every visit, including the visits that do not count.
SELECT DISTINCT $per, v.customer, v.visit, i.item_number AS item
FROM $transaction_items AS l
JOIN $visits AS v ON v.visit_time = l.visit_time AND v.tid1 = l.tid1 AND $same_group
JOIN $item_numbers AS i ON i.item = l.item
