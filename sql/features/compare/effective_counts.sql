-- Each group's hits and trials in independent observations. With the pooled rate p, a customer with h hits and m misses
-- adds ((1 - p) * h - p * m)^2 to the variance, which is at most (1 - p)^2 * h^2 + p^2 * m^2. The design effect is the
-- sum of that bound, relative to its value for one basket per customer.
SELECT id, CAST(floor(hits / design_effect + 0.500001) AS BIGINT) AS hits,
  CAST(floor(trials / design_effect + 0.500001) AS BIGINT) AS trials
FROM (
  SELECT id, hits, trials,
    (hit_weight * hit_squares + miss_weight * miss_squares) / (hit_weight * hits + miss_weight * misses) AS design_effect
  FROM (
    -- m^2 <= (h + m)^2 - h^2, so the misses need not be counted per customer.
    SELECT *, (1 - rate) * (1 - rate) AS hit_weight, rate * rate AS miss_weight,
      least(greatest(trial_squares - hit_squares, misses), CAST(misses AS DOUBLE) * misses) AS miss_squares
    FROM (
      SELECT r.id, r.hits, r.trials, r.trials - r.hits AS misses,
        r.hits * h.design_effect AS hit_squares, r.trials * t.design_effect AS trial_squares,
        -- Smoothed, so that both weights are positive.
        (CAST(sum(r.hits) OVER (PARTITION BY r.id) AS DOUBLE) + 0.5)
          / (CAST(sum(r.trials) OVER (PARTITION BY r.id) AS DOUBLE) + 1) AS rate
      FROM $counts AS r
      JOIN $hit_effects AS h ON h.id = r.id AND h.class = r.class
      JOIN $trial_effects AS t ON t.id = r.id AND t.class = r.class
      WHERE r.trials > 0
    ) AS moments
  ) AS weighted
) AS effects
