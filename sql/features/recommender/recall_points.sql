-- Each cart's recall under each setting, in integer thousandths so that sums are exact. A hit counts `points` times.
SELECT c.cart, h.cart % $setting_count AS setting, CAST(floor(1000 * h.hit_count / c.target_count) AS BIGINT) AS points
FROM (SELECT cart, sum(sort_key % 2 * $points) AS hit_count FROM $sort_keys AS k GROUP BY cart) AS h
JOIN $carts AS c ON c.cart = h.cart // $setting_count
