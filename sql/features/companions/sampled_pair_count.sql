-- The number of frequent pairs among every `stride`-th item, which is about 1 / stride^2 of all frequent pairs.
WITH sampled AS (
  SELECT id, item FROM (SELECT id, unnest(items) AS item FROM $baskets AS b) AS l WHERE item % $stride = $remainder
)
SELECT count(*)
FROM (
  SELECT a.item
  FROM sampled AS a
  JOIN sampled AS b ON b.id = a.id AND b.item > a.item
  GROUP BY a.item, b.item
  HAVING count(*) >= $min_count
) AS frequent
