-- Sum each pair's counts over the blocks.
SELECT parent, item, CAST(sum(count) AS BIGINT) AS count, CAST(sum(weighted_count) AS BIGINT) AS weighted_count
FROM $pairs AS p
GROUP BY parent, item
HAVING sum(count) >= $min_count
