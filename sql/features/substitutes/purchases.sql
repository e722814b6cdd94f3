-- The distinct items of each numbered basket.
SELECT DISTINCT b.customer_number AS customer, b.basket, l.item
FROM $transaction_items AS l
JOIN $baskets AS b ON b.customer = l.customer AND $same_tid
WHERE l.item IS NOT NULL
