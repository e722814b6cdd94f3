-- Decode cart numbers and popularity ranks to the user's carts and items.
SELECT $cart, i.item, w.rank, w.score, b.item AS because
FROM $top_k AS w
JOIN $carts AS c ON c.cart = w.cart
JOIN $catalog AS i ON i.popularity_rank = w.popularity_rank
LEFT JOIN $explanations AS r ON r.cart = w.cart AND r.popularity_rank = w.popularity_rank
LEFT JOIN $catalog AS b ON b.popularity_rank = $radix - r.sort_key % $radix
