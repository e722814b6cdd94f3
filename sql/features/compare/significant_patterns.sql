-- Weighted multiple-testing correction. A pattern's `share` of max_p is independent of the grouping, and the shares
-- of all possible patterns sum to 1. Patterns that were not mined count as p = 1.
SELECT id, p_value
FROM (
  SELECT *, CASE $correction
    WHEN 'holm' THEN max(weighted_p * remaining_share) OVER (ORDER BY weighted_p ASC)
    WHEN 'bh' THEN min(weighted_p / p_rank) OVER (ORDER BY weighted_p DESC)
    ELSE weighted_p
  END AS adjusted_p
  FROM (
    SELECT *,
      1 - sum(share) OVER (ORDER BY weighted_p ASC) + sum(share) OVER (PARTITION BY weighted_p) AS remaining_share,
      count(*) OVER (ORDER BY weighted_p ASC) AS p_rank
    FROM (
      SELECT *, p_value / share AS weighted_p
      FROM (SELECT *, all_hits / list_at([$divisors], length) AS share FROM $tested AS t WHERE all_hits > 0) AS shares
    ) AS weighted_rows
  ) AS ranked
) AS corrected
WHERE least(adjusted_p, 1) <= $max_p
