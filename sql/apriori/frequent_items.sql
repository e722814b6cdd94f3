-- Pass 1 gives L_1, the frequent items. `transaction_items` has one row for each basket (tid) and item.
SELECT l.item AS i1, count(*) AS count
FROM $transaction_items AS l
GROUP BY l.item
HAVING count(*) >= $min_count
