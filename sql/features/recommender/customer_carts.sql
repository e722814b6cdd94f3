-- Each cart with its customer's code and number of history rows. Both are NULL if the model lacks the customer.
SELECT c.*, h.customer_code, h.history_count
FROM $carts AS c
LEFT JOIN $cart_customers AS u ON $same_basket
LEFT JOIN (SELECT customer_code, count(*) AS history_count FROM $history AS h GROUP BY customer_code) AS h
  ON h.customer_code = u.customer_code
