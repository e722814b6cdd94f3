-- The distinct products of each visit, as popularity ranks.
SELECT DISTINCT v.customer_code, v.age, k.popularity_rank
FROM $transaction_items AS l
JOIN $visits AS v ON $same_basket AND v.customer = l.customer
JOIN $catalog AS k ON k.item = l.item AND $same_group
WHERE k.count > 0
