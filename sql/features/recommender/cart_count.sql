-- The number of distinct carts.
SELECT count(*)
FROM (SELECT DISTINCT $basket FROM $transaction_items AS l WHERE $has_tid) AS carts
