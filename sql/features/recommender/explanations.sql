-- For each recommendation, the cart item whose rule has the highest weight. Ties go to the more popular item.
SELECT cart, popularity_rank, max(CAST(r.weight * 4294967296 AS BIGINT) * $radix + ($radix - r.antecedent)) AS sort_key
FROM (
  SELECT w.cart, w.popularity_rank, unnest(c.items) AS member FROM $top_k AS w JOIN $carts AS c ON c.cart = w.cart
) AS m
JOIN $rules AS r ON r.antecedent = m.member AND r.consequent = m.popularity_rank
GROUP BY cart, popularity_rank
