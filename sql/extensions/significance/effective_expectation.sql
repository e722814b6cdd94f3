-- Each rule's count and expected count in independent observations. The count is rounded as in effective_counts.sql.
SELECT *, CAST(floor(count / design_effect + 0.000001) AS BIGINT) AS effective_count,
  expected_count / design_effect AS effective_mean
FROM $rules AS r
