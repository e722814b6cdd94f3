-- Estimate the number of distinct baskets from 1/16 of the hash space.
SELECT 16 * count(DISTINCT key)
FROM (SELECT $key AS key FROM $baskets AS b) AS k
WHERE (key & 15) = 0
