-- In each validation case, a setting scores `top` points if the hidden item ranks first, and 1 if it ranks last.
SELECT c.case_id AS cart, c.setting, coalesce($top + 1 - w.rank, 0) AS points
FROM $carts AS c
LEFT JOIN $top_k AS w ON w.cart = c.cart AND w.popularity_rank = c.hidden
