-- Keep the rules whose corrected p-value is at most `max_p`. Tested rules that are missing from `rules`
-- count as p = 1: they increase `tested` and change no rank.
SELECT *
FROM (
  SELECT *, CASE $correction
    WHEN 'holm' THEN max(p_value * (tested - lower_count)) OVER (PARTITION BY $per ORDER BY p_value ASC)
    WHEN 'bh' THEN min(p_value * tested / at_most_count) OVER (PARTITION BY $per ORDER BY p_value DESC)
    ELSE p_value * tested
  END AS adjusted
  FROM (
    SELECT r.*, t.tested,
      rank() OVER (PARTITION BY $rule_per ORDER BY r.p_value ASC) - 1 AS lower_count,
      count(*) OVER (PARTITION BY $rule_per ORDER BY r.p_value ASC) AS at_most_count
    FROM $rules AS r
    JOIN $tested AS t ON $same_group
  ) AS ranked
) AS corrected
WHERE least(adjusted, 1) <= $max_p
