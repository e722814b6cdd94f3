-- The baskets that contain all of the items. Two literals, such as 7 and '7', may denote the same item.
SELECT $basket_key FROM $transaction_items AS l
WHERE $has_tid AND item IN ($items)
GROUP BY $basket_key
HAVING count(DISTINCT item) = (SELECT count(DISTINCT item) FROM (SELECT unnest([$items]) AS item) AS requested)
