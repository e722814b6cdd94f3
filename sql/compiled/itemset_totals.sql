-- Sum each itemset's counts over the blocks.
SELECT id, item, CAST(sum(count) AS BIGINT) AS count
FROM $counts AS c
GROUP BY id, item
HAVING sum(count) >= $min_count
