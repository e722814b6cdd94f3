-- Each item with the total weight of the baskets that contain it.
SELECT i.*, m.weighted_count, $is_product AS is_product
FROM $items AS i
JOIN (
  SELECT code, sum(basket_weight) AS weighted_count
  FROM (SELECT unnest(items) AS code, basket_weight FROM $baskets AS b) AS members
  GROUP BY code
) AS m ON m.code = i.code
