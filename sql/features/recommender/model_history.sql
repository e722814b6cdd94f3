-- The history rows of a recommender's table for the carts' customers, with items encoded as popularity ranks. An item that
-- may not be recommended has a NULL rank: its row only marks the customer as known.
SELECT c.customer_code, k.popularity_rank, m.weight, m.count
FROM $model AS m
JOIN (SELECT DISTINCT $customer, customer_code FROM $cart_customers AS c) AS c ON $same_customer AND $customer_in_group
LEFT JOIN $catalog AS k ON k.item = m.consequent AND k.count > 0 AND $item_in_group
