-- A deterministic uniform sample of a result's rows.
SELECT *
FROM $result AS r
ORDER BY text_key(concat_ws('|', $key)) ASC
LIMIT $limit
