-- An expression: a float or decimal as text. An integral value has no decimal point, and NaN becomes NULL.
CASE
  WHEN $value = CAST('NaN' AS DOUBLE) THEN NULL
  WHEN abs($value) < 1e18 AND $value = floor($value) THEN CAST(CAST($value AS BIGINT) AS TEXT)
  ELSE CAST($value AS TEXT)
END
