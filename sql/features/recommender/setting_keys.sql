-- The sort keys of scores.sql for each cart and setting, with `is_target` as an extra lowest bit.
SELECT CAST(cart AS BIGINT) * $setting_count + setting AS cart,
  (CAST(floor(least(score, $max_score) * 2147483648) AS BIGINT) * $radix + ($radix - popularity_rank)) * 2 + is_target AS sort_key
FROM $scores AS s
