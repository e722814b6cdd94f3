-- Number the groups. The number is the `class` by which patterns are counted.
SELECT $per, n, row_number() OVER (ORDER BY $per) AS class
FROM $groups AS g
