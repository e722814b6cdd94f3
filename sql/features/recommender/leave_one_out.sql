-- In each basket with at least two products, hide the product with the lowest MD5 of "seed:tid:item". The choice is
-- pseudo-random, and independent of engine and row order.
SELECT $basket, item, is_product AND random_rank = 1 AS is_hidden
FROM (
  SELECT *,
    row_number() OVER (PARTITION BY $basket ORDER BY is_product DESC, $random_key ASC) AS random_rank,
    sum(CASE WHEN is_product THEN 1 ELSE 0 END) OVER (PARTITION BY $basket) AS product_count
  FROM (
    SELECT DISTINCT $basket, item, $is_product AS is_product FROM $transaction_items AS l WHERE $has_tid AND item IS NOT NULL
  ) AS members
) AS ranked
WHERE product_count >= 2
