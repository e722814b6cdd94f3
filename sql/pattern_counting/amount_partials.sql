-- The total amount of each prefix of a level.
SELECT prefix, sum(amount) AS amount
FROM $level AS l
GROUP BY prefix
