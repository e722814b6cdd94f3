-- Pass 2 without candidates: count the co-occurring pairs a < b, for each a of first_items.sql.
-- With b taken modulo `width`, both columns have a small range, so the engine can aggregate into an array.
SELECT a, folded(b, $width) AS b, count(*) AS count, $weighted_count AS weighted_count
FROM (SELECT a, weight, unnest(items) AS b FROM $first_items AS first_items) AS pairs
WHERE is_after(b, a)
GROUP BY 1, 2
HAVING count(*) >= $min_count
