-- The rows whose exact values are computed first.
SELECT $columns FROM $most_frequent AS r UNION SELECT $columns FROM $highest_bound AS r
