-- Sum the partial counts of each pattern and class.
SELECT p.pattern, t.class, CAST(sum(t.partial_value) AS BIGINT) AS count
FROM $partials AS t
JOIN $patterns AS p ON p.prefix = t.prefix
GROUP BY p.pattern, t.class
