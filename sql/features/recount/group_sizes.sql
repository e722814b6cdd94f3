-- Each row with the basket count of its group in the new source.
SELECT r.rowid AS id, $columns, 0 AS class, CAST(coalesce(g.n, 0) AS BIGINT) AS n
FROM $rows AS r
LEFT JOIN $groups AS g ON $same_group
