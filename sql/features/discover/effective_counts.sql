-- The counts of each bundle as independent events. An effective count below 2 cannot confirm a bundle.
SELECT per1, items, CAST(floor(count / design_effect) AS BIGINT) AS observed, expected_count / design_effect AS mean,
  CAST(ceil(antecedent_count / design_effect) AS DOUBLE) AS trials
FROM $bundles AS b
WHERE count >= 2 * design_effect
