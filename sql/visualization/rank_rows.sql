-- The first rows of a result in the given order, with their ranks.
SELECT *, row_number() OVER (ORDER BY $order) AS sqlmine_rank
FROM (SELECT * FROM $result AS r ORDER BY $order LIMIT $limit) AS r
