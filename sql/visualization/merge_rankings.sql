-- The rows with the lowest minimum rank over several rankings.
SELECT *
FROM (
    SELECT $columns, min(sqlmine_rank) AS sqlmine_rank
    FROM $rankings AS ranked
    GROUP BY $columns
) AS r
ORDER BY sqlmine_rank ASC, $order
LIMIT $limit
