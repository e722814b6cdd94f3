-- The number of distinct baskets in each group.
SELECT $per, count(*) AS observed_baskets
FROM $baskets AS b
GROUP BY $per
