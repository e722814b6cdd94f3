-- A level as itemset rows whose items are codes.
SELECT $per, f.id, CAST(f.id AS BIGINT) * 1024 + $k AS itemset_key, [$codes] AS itemset, $k AS length, f.count
FROM $level AS f
JOIN $groups AS g ON g.grp = f.grp
