-- The ratio of the observed to the expected count; NULL if the expected count is 0.
SELECT *, count / nullif(expected_count, 0) AS adjusted_lift FROM $rules AS r
