-- A fast approximation of the size model for candidate generation. An item's `capacity` is the number of other
-- positions in its baskets. Its `rate` is its fraction of the total capacity: the probability that it fills one
-- position.
SELECT grp, code, capacity, rate
FROM (
  SELECT i.grp, i.code, i.item, p.capacity, p.capacity / sum(p.capacity) OVER (PARTITION BY i.grp) AS rate
  FROM (
    SELECT code, CAST(sum(size - 1) AS DOUBLE) AS capacity
    FROM (SELECT size, unnest(items) AS code FROM $baskets AS b) AS numbered_items
    GROUP BY code
  ) AS p
  JOIN $items AS i ON i.code = p.code
) AS rates
WHERE $predicate
