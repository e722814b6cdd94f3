-- For each row, the design effect of all baskets of its group, which are an itemset's trials.
-- A basket with no customer is a customer of its own.
SELECT g.id, g.class, b.design_effect
FROM $rows AS g
JOIN (
  SELECT $per, CAST(sum(CASE WHEN customer IS NULL THEN count ELSE count * count END) AS DOUBLE)
    / CAST(sum(count) AS DOUBLE) AS design_effect
  FROM (
    SELECT $per, customer, count(*) AS count
    FROM (
      SELECT *, count(customer) OVER (PARTITION BY $basket) AS customer_count
      FROM (SELECT DISTINCT $basket, customer FROM $transaction_items AS l WHERE $has_tid) AS l
    ) AS l
    WHERE customer IS NOT NULL OR customer_count = 0
    GROUP BY $per, customer
  ) AS customer_counts
  GROUP BY $per
) AS b ON $same_group
