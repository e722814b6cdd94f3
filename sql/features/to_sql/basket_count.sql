-- The number of baskets, n. A basket whose only item is NULL is empty and is counted.
SELECT count(DISTINCT r.sqlmine_tid) AS n
FROM $source_rows AS r
