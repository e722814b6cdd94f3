-- The rows whose upper bound reaches the k-th highest seed value. The margin exceeds the rounding error of a bound.
SELECT $columns
FROM $bounded AS r
LEFT JOIN (
  SELECT $per, CAST(value AS DOUBLE) AS value
  FROM (SELECT *, row_number() OVER (PARTITION BY $per ORDER BY value DESC) AS value_rank FROM $seed_values AS s) AS s
  WHERE value_rank = $top
) AS cutoff ON $same_group
WHERE cutoff.value IS NULL OR r.upper_bound * 1.000001 >= cutoff.value
