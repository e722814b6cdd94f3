-- Sum the amounts of duplicate items. Few baskets need this second aggregation.
SELECT array_agg(code) AS items, array_agg(amount) AS amounts
FROM (SELECT $basket, code, sum(value) AS amount FROM $rows AS l GROUP BY $basket, code) AS summed
GROUP BY $basket
