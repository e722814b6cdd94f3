-- The number of lookups for the next level: one per parent row and child prefix.
SELECT sum(p.child_count)
FROM $parents AS parent
JOIN (SELECT parent, count(*) AS child_count FROM $prefixes AS p GROUP BY parent) AS p ON p.parent = parent.prefix
