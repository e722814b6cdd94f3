-- The rows of the `basket_count` baskets with the lowest random keys, among those with 2 to `max_length` items.
SELECT l.*
FROM $rows AS l
SEMI JOIN (
  SELECT $basket
  FROM $rows AS l
  WHERE $has_tid
  GROUP BY $basket
  HAVING count(DISTINCT item) BETWEEN 2 AND $max_length
  ORDER BY $random_key ASC, $basket
  LIMIT $basket_count
) AS s ON $same_basket
