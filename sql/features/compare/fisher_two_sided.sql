-- Fisher's two-sided exact test for each distinct 2x2 table: `all_hits` of `all_trials` overall, and `hits` of `trials`
-- in one group. The p-value is the total probability of the outcomes that are no more probable than the observed one.
SELECT all_trials, all_hits, trials, hits,
  CASE WHEN max(log_observed - log_mode) > -700 THEN least(
    exp(max(log_observed - log_mode))
      * sum(CASE WHEN log_probability <= log_observed + 0.0000001 THEN exp(greatest(log_probability - log_observed, -700)) END)
      / sum(exp(greatest(log_probability - log_mode, -700))),
    1
  ) ELSE 0 END AS p_value
FROM (
  SELECT *,
    max(log_probability) OVER (PARTITION BY all_trials, all_hits, trials, hits) AS log_mode,
    max(CASE WHEN k = hits THEN log_probability END) OVER (PARTITION BY all_trials, all_hits, trials, hits) AS log_observed
  FROM (
    -- The probability of k hits, up to a constant, follows from that of k - 1 hits.
    SELECT all_trials, all_hits, trials, hits, k, sum(CASE
      WHEN k = min_hits THEN 0
      ELSE ln(CAST(trials - k + 1 AS DOUBLE) / k * (all_hits - k + 1) / (all_trials - trials - all_hits + k))
    END) OVER (PARTITION BY all_trials, all_hits, trials, hits ORDER BY k ASC) AS log_probability
    FROM (
      SELECT *, series(min_hits, max_hits) AS k
      FROM (
        SELECT *,
          greatest(CAST(floor(mean - radius) AS BIGINT), trials + all_hits - all_trials, 0) AS min_hits,
          least(CAST(ceil(mean + radius) AS BIGINT), trials, all_hits) AS max_hits
        FROM (
          -- Terms beyond the first radius are negligible in the sum, and those beyond the second underflow.
          SELECT *, least(2 * abs(hits - mean) + 7 * deviation + 15, 40 * deviation + 200) AS radius
          FROM (
            SELECT *, sqrt(mean * (all_trials - all_hits) / all_trials * (all_trials - trials) / all_trials) AS deviation
            FROM (SELECT *, CAST(trials AS DOUBLE) * all_hits / all_trials AS mean FROM $tables AS t) AS means
          ) AS deviations
        ) AS radii
      ) AS ranges
    ) AS outcomes
  ) AS probabilities
) AS compared
GROUP BY all_trials, all_hits, trials, hits
