-- The histogram of basket sizes, in distinct items.
SELECT size, count(*) AS baskets
FROM (SELECT count(DISTINCT item) AS size FROM $transaction_items AS l WHERE $has_tid GROUP BY $basket) AS sizes
GROUP BY size
