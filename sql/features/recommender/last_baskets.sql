-- The last baskets of the sampled customers, as transaction items.
SELECT $per, p.customer_code AS tid1, k.item
FROM $purchases AS p
JOIN $customers AS c ON c.customer_code = p.customer_code
JOIN $catalog AS k ON k.popularity_rank = p.popularity_rank
WHERE p.age = 0 AND c.target_count <= $max_length
