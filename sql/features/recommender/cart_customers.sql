-- The distinct customers of each cart, numbered within all groups.
SELECT *, CAST(dense_rank() OVER (ORDER BY $customer) AS INT) AS customer_code
FROM (SELECT DISTINCT $basket, customer FROM $transaction_items AS l WHERE $has_tid AND customer IS NOT NULL) AS carts
