-- The candidates for each validation case's hidden item, scored under each blend.
SELECT e.cart, s.setting, e.popularity_rank, CASE WHEN e.popularity_rank = c.hidden THEN 1 ELSE 0 END AS is_target,
  $score AS score
FROM $evidence AS e
JOIN $carts AS c ON c.cart = e.cart
CROSS JOIN $settings AS s
WHERE NOT list_includes(c.items, e.popularity_rank)
