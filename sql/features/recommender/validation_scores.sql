-- The candidate scores of each validation case under each setting. Setting 0 has no rules: it is the popularity
-- baseline.
SELECT r.case_id * $setting_count + s.setting AS cart, r.popularity_rank, $weight AS weight
FROM $rules AS r
CROSS JOIN $settings AS s
WHERE s.setting > 0
