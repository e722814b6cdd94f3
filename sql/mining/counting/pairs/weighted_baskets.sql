-- The baskets with at least one pair and a positive weight. The weight is a function of the basket length.
SELECT *
FROM (SELECT items, $weight AS weight FROM (SELECT items, list_size(items) AS length FROM $baskets AS b) AS b) AS b
WHERE list_size(items) > 1 AND weight > 0
