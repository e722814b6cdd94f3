-- The count of every pattern, including those with count 0.
SELECT p.rowid AS pattern, coalesce(c.count, 0) AS count
FROM $patterns AS p
LEFT JOIN $counts AS c ON c.pattern = p.rowid
