-- Over the frequent items: the range of a cached code minus this run's code, and how many this run excludes.
SELECT min(c.code - i.code), max(c.code - i.code), count(*) - count(i.code)
FROM $cached_items AS c
LEFT JOIN (SELECT item, CAST(code AS BIGINT) AS code FROM $items AS i) AS i ON i.item = c.item
WHERE c.count >= $min_count
