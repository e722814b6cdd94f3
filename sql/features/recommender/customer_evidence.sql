-- For each cart, the items that can reach its top: those with a rule, those in its customer's history, and enough
-- recently popular ones to fill the list. `customer_code` is NULL for an unknown customer.
SELECT e.*, CASE WHEN c.customer_code IS NULL THEN 0 ELSE p.weight END AS popularity_weight
FROM (
  SELECT cart, popularity_rank, sum(cart_score) AS cart_score, sum(history_weight) AS history_weight
  FROM (
    SELECT cart, popularity_rank, weight AS cart_score, CAST(0 AS DOUBLE) AS history_weight FROM $candidate_scores AS r
    UNION ALL
    SELECT c.cart, h.popularity_rank, 0, h.weight
    FROM $carts AS c
    JOIN $history AS h ON h.customer_code = c.customer_code
    UNION ALL
    SELECT c.cart, p.popularity_rank, 0, 0
    FROM (
      SELECT cart,
        series(min_popularity_rank, least(min_popularity_rank + list_size(items) + $top - 1, max_popularity_rank)) AS recency_rank
      FROM $carts AS c
      WHERE customer_code IS NOT NULL AND min_popularity_rank IS NOT NULL
    ) AS c
    JOIN $popularity AS p ON p.recency_rank = c.recency_rank
  ) AS candidates
  GROUP BY cart, popularity_rank
) AS e
JOIN $carts AS c ON c.cart = e.cart
JOIN $popularity AS p ON p.popularity_rank = e.popularity_rank
