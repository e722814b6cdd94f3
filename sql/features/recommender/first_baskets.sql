-- The distinct products of each customer's first basket, keyed by the customer. Equal times are ordered by tid.
SELECT DISTINCT $per, l.customer AS tid1, l.item
FROM $transaction_items AS l
JOIN (SELECT *, max(age) OVER (PARTITION BY customer_code) AS first_age FROM $visits AS v) AS v
  ON $same_basket AND v.customer = l.customer
WHERE v.age = v.first_age
