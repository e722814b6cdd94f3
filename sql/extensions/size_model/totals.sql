-- Each pattern that occurs, with its count summed over all size classes.
SELECT $per, p.items, c.pattern, c.count
FROM (SELECT pattern, CAST(sum(count) AS BIGINT) AS count FROM $counts AS c GROUP BY pattern) AS c
JOIN $patterns AS p ON p.rowid = c.pattern
