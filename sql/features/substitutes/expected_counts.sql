-- The exact `expected_count` of each pair. Each customer of the rarer item is looked up among those of the other.
SELECT p.i1, p.i2, sum(a.weight * b.weight) AS expected_count
FROM $histories AS a
JOIN $pairs AS p ON p.i1 = a.code
JOIN $histories AS b ON b.customer = a.customer AND b.code = p.i2
GROUP BY p.i1, p.i2
