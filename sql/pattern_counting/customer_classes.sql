-- Each basket with one class for each of its customers. Baskets with no customer, or whose customer has no other
-- basket, are independent. They share 256 negative classes, which keeps their words dense and still partitionable.
SELECT b.items, coalesce(c.number, -1 - (b.rowid & 255)) AS class
FROM $baskets AS b
LEFT JOIN $basket_customers AS l ON $same_basket
LEFT JOIN (
  SELECT customer, row_number() OVER (ORDER BY customer ASC) AS number
  FROM $basket_customers AS l GROUP BY customer HAVING count(*) > 1
) AS c ON c.customer = l.customer
