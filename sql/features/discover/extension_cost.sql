-- Estimate the rows that seed_extensions.sql reads: the sampled baskets of all seeds times the weighted mean basket
-- size.
SELECT s.basket_count * b.size
FROM (SELECT sum(least(count, $sample_size)) AS basket_count FROM $seeds AS s) AS s
CROSS JOIN (SELECT sum(CAST(size AS DOUBLE) * size) / sum(size) AS size FROM $baskets AS b) AS b
