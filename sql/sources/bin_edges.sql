-- The minimum of each of $bins equal-frequency bins. A transaction counts once per distinct value.
-- Ties are not split: all go to the bin of their median rank.
SELECT min(amount) AS edge
FROM (
  SELECT amount, floor((2 * sum(frequency) OVER (ORDER BY amount ASC) - frequency) * $bins / (2 * sum(frequency) OVER ())) AS bin
  FROM (
    SELECT amount, count(*) AS frequency
    FROM (SELECT DISTINCT $basket, $amount AS amount FROM $source AS l WHERE $has_tid) AS baskets
    WHERE amount IS NOT NULL
    GROUP BY amount
  ) AS amounts
) AS binned
GROUP BY bin
