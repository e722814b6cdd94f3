-- Convert a float to an integer multiple of `unit`, via a high and a low part that each fit a BIGINT.
SELECT $key_columns, code,
  CAST(CAST(floor(scaled) AS BIGINT) AS DECIMAL(20, 0)) * CAST($radix AS DECIMAL(16, 0))
    + CAST(floor((scaled - floor(scaled)) * $radix) AS BIGINT) AS value
FROM (
  SELECT *, CASE WHEN abs(value) >= $unit THEN CAST(value AS DOUBLE) / ($unit * $radix) ELSE 0 END AS scaled
  FROM $rows AS l
) AS l
