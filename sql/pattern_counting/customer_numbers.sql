-- Each basket with each of its customers. 64 customers form a class, in which each has one bit index. Customers with
-- similar basket counts share a class, which keeps its words dense.
SELECT b.items, c.number >> 6 AS class, c.number & 63 AS bit_index
FROM $baskets AS b
JOIN $basket_customers AS l ON $same_basket
JOIN (
  SELECT customer, row_number() OVER (ORDER BY count(*) DESC, customer ASC) - 1 AS number
  FROM $basket_customers AS l GROUP BY customer
) AS c ON c.customer = l.customer
