-- Number the customers and their baskets. A tid that several customers share is one basket for each of them.
SELECT $basket, customer,
  CAST(dense_rank() OVER (ORDER BY customer ASC) AS INT) AS customer_number,
  row_number() OVER (ORDER BY customer ASC, $basket) AS basket
FROM (SELECT DISTINCT $basket, customer FROM $transaction_items AS l WHERE customer IS NOT NULL AND $has_tid) AS b
