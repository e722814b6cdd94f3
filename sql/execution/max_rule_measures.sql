-- The maximum confidence of all rules, and the maximum lift of the rules that meet min_confidence.
SELECT max($confidence) AS max_confidence, max(CASE WHEN $confidence >= $min_confidence THEN $lift END) AS max_lift
FROM $rules AS r
