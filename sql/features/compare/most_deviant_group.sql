-- For each pattern, the group whose 2x2 table against all other groups has the highest likelihood ratio.
-- The sort key omits the terms of the log-likelihood ratio that are equal for all groups.
SELECT id, group_count, all_trials, all_hits, trials, hits
FROM (
  SELECT *, row_number() OVER (
    PARTITION BY id
    ORDER BY floor(100000 * (
      hits * ln(greatest(hits, 1)) + (trials - hits) * ln(greatest(trials - hits, 1)) - trials * ln(trials)
      + (all_hits - hits) * ln(greatest(all_hits - hits, 1))
      + (all_trials - trials - all_hits + hits) * ln(greatest(all_trials - trials - all_hits + hits, 1))
      - (all_trials - trials) * ln(greatest(all_trials - trials, 1))
    )) DESC, trials ASC, hits ASC
  ) AS deviance_rank
  FROM (
    SELECT id, trials, hits,
      count(*) OVER (PARTITION BY id) AS group_count,
      CAST(sum(trials) OVER (PARTITION BY id) AS BIGINT) AS all_trials,
      CAST(sum(hits) OVER (PARTITION BY id) AS BIGINT) AS all_hits
    FROM $counts AS r
    WHERE trials > 0
  ) AS contingency_tables
) AS ranked
WHERE deviance_rank = 1
