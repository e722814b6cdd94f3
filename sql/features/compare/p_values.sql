-- Bonferroni correction for selecting the most deviant group. Two groups yield only one table, and need none.
-- A rule with an antecedent count of 0 has no table, and gets p = 1.
SELECT r.id, r.length, r.all_hits,
  least(coalesce(t.p_value, 1) * CASE WHEN o.group_count > 2 THEN o.group_count ELSE 1 END, 1) AS p_value
FROM (SELECT id, length, CAST(sum(count) AS BIGINT) AS all_hits FROM $rows AS r GROUP BY id, length) AS r
LEFT JOIN $deviant_groups AS o ON o.id = r.id
LEFT JOIN $tests AS t
  ON t.all_trials = o.all_trials AND t.all_hits = o.all_hits AND t.trials = o.trials AND t.hits = o.hits
