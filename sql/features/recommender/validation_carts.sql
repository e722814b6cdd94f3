-- One cart per validation case and setting, numbered as in validation_scores.sql.
SELECT t.*, s.setting, t.case_id * $setting_count + s.setting AS cart
FROM $cases AS t
CROSS JOIN $settings AS s
