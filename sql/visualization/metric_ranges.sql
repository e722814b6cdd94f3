-- The range of the metric on the colour scale, and the minimum count.
SELECT
    min(CASE WHEN $strength > 0 AND $strength < CAST('Infinity' AS DOUBLE) THEN $strength END) AS min_strength,
    max(CASE WHEN $strength > 0 AND $strength < CAST('Infinity' AS DOUBLE) THEN $strength END) AS max_strength,
    min($count) AS min_count
FROM $result AS r
