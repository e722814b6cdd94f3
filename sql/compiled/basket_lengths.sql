-- The number of baskets of each length, over all chunks.
SELECT length, CAST(sum(count) AS BIGINT)
FROM (SELECT unnest(lengths) AS length, unnest(basket_counts) AS count FROM $chunks AS c) AS counts
GROUP BY length
