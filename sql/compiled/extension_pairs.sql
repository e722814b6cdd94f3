-- Each first item with each other item of its itemsets, if it has the k - 1 such items that a k-candidate needs.
SELECT i1, unnest(extension_items) AS i2
FROM (
  SELECT i1, list(i2) AS extension_items
  FROM (SELECT DISTINCT i1, unnest([$later_items]) AS i2 FROM $itemsets AS f) AS pairs
  GROUP BY i1
  HAVING count(*) >= $k - 1
) AS first_items
