-- Each validation case's cart and hidden item, as popularity ranks.
SELECT c.cart AS case_id, c.tid1, c.items, c.min_popularity_rank, c.max_popularity_rank, c.basket_weight,
  k.popularity_rank AS hidden
FROM $carts AS c
JOIN $hidden AS h ON $same_basket
JOIN $catalog AS k ON k.item = h.item AND $same_group
