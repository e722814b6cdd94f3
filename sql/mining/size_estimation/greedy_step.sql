-- One step of the greedy search for a long frequent itemset: the number of items common to all `baskets`,
-- and the most frequent other item, encoded as count * item_count + code.
SELECT
  count(*) FILTER (WHERE c.count = $basket_count),
  max(c.count * $item_count + c.item) FILTER (WHERE c.count < $basket_count)
FROM (
  SELECT item, count(*) AS count FROM (SELECT unnest(items) AS item FROM $baskets AS b) AS l GROUP BY item
) AS c
JOIN $frequent_items AS s ON s.i1 = c.item
WHERE c.count >= s.min_count
