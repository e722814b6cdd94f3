-- Remove a consequent item from baskets that also have it as an antecedent item, where purchases.sql has not.
SELECT l.* FROM $transaction_items AS l ANTI JOIN $purchases AS p ON p.basket = l.tid1 AND p.item_number + 1 = l.item
