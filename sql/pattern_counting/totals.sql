-- Sum the partial values of each prefix, and assign each pattern the total of its full-length prefix.
SELECT p.pattern, $result
FROM $patterns AS p
LEFT JOIN (SELECT prefix, sum($summand) AS total FROM $partials AS t GROUP BY prefix) AS t ON t.prefix = p.prefix
