-- With d distinct items per customer: the number of pairs in all histories, and `dispersion`. Two rare, unrelated
-- items share 1 + dispersion times the customers that independence gives, because some customers buy many items.
SELECT sum(d * (d - 1)) / 2 AS pair_count, count(*) * sum(d * (d - 1)) / (sum(d) * sum(d)) - 1 AS dispersion
FROM (SELECT CAST(count(*) AS DOUBLE) AS d FROM $histories AS h GROUP BY customer) AS c
