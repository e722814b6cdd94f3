-- Each row once for each group.
SELECT r.rowid AS id, $sides, $per, g.class, g.n
FROM $rows AS r
CROSS JOIN $groups AS g
