-- The distinct pairs of each parent's first item with each of its other items.
SELECT row_id() AS id, i1, i2
FROM (SELECT DISTINCT i1, i2 FROM (SELECT i1, unnest([$later_items]) AS i2 FROM $parents AS f) AS p) AS p
