-- An item is encoded as `item_number` in an antecedent and `item_number + 1` in a consequent. Item order is preserved.
SELECT item, CAST(2 * row_number() OVER (ORDER BY item ASC) AS INT) AS item_number
FROM (SELECT DISTINCT item FROM $transaction_items AS l WHERE item IS NOT NULL AND tid1 IS NOT NULL) AS items
