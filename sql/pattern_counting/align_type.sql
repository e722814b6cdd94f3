-- Replace one column by the target value with the same key. A cast could fail on values that the target lacks.
SELECT $columns
FROM $rows AS r
LEFT JOIN $targets AS v ON v.key = $key
WHERE v.key IS NOT NULL OR $key IS NULL OR $keeps_unknown
