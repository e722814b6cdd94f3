-- One row per basket that has a customer and a time. `age` is the number of that customer's later baskets.
SELECT *,
  CAST(dense_rank() OVER (ORDER BY $per, customer) AS INT) AS customer_code,
  CAST(row_number() OVER (PARTITION BY $per, customer ORDER BY visit_time DESC, $tids_descending) - 1 AS INT) AS age
FROM (
  SELECT $per, $tids, customer, min(l.visit_time) AS visit_time
  FROM $transaction_items AS l
  WHERE $has_tid AND customer IS NOT NULL
  GROUP BY $per, $tids, customer
) AS baskets
