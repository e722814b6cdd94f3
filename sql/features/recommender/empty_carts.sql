-- An empty cart for each customer. The scalar subquery gives a NULL of the items' type.
SELECT *, customer AS tid1, (SELECT max(consequent) FROM $model AS m WHERE FALSE) AS item
FROM (SELECT DISTINCT $columns FROM $customers AS c WHERE customer IS NOT NULL) AS c
