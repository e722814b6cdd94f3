-- The pairs that share more customers than expected, with the excess in standard deviations, z, as `score`.
-- The dispersion term vanishes for an item that all customers buy, so the expectation stays attainable.
-- z is the root of the Poisson deviance, because (count - expected) / sqrt(expected) overrates rare pairs.
-- Its divisor is the finite population correction.
SELECT *
FROM (
  SELECT *, sqrt(
    greatest(2 * (count * ln(count / expected) - count + expected), 0) / greatest(correction, CAST(1 AS DOUBLE) / n)
  ) AS score
  FROM (
    SELECT p.*, CAST(antecedent_count AS DOUBLE) * consequent_count / n * (1 + t.dispersion * correction) AS expected
    FROM (
      SELECT *, CAST(n - antecedent_count AS DOUBLE) * (n - consequent_count) / n / n AS correction FROM $pairs AS p
    ) AS p
    CROSS JOIN $totals AS t
  ) AS p
  WHERE count > expected
) AS scored
WHERE score >= $min_z
