-- The excess of shared customers, scaled by how much rarer shared baskets are than expected.
-- A pair in far more baskets than expected is a pair of companions, however many customers it shares.
-- Rounding keeps ties independent of the order of summation.
SELECT *, floor(z * sqrt((expected_count + 1) / (basket_count + 1)) * 1000000 + 0.5) / CAST(1000000 AS DOUBLE) AS score
FROM $pairs AS p
WHERE basket_count <= 1.5 * expected_count
