-- The cached pairs that reach this run's threshold, under this run's codes.
SELECT parent - $offset AS parent, as_code(CAST(item AS BIGINT) - $offset) AS item, count
FROM $pairs AS p
WHERE count >= $min_count
