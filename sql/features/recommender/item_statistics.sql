-- As of `age` visits before each customer's end: the smoothed share of an item's buyers who bought it again, and its
-- share of the customers' last three baskets.
SELECT k.popularity_rank,
  (coalesce(s.repeat_count, 0) + 1) / CAST(coalesce(s.buyer_count, 0) + 10 AS DOUBLE) AS repeat_rate,
  coalesce(s.recent_count / CAST(g.basket_count AS DOUBLE), 0) AS recent_share
FROM $catalog AS k
LEFT JOIN (
  SELECT popularity_rank, count(*) AS buyer_count, count(CASE WHEN count > 1 THEN 1 END) AS repeat_count,
    sum(recent_count) AS recent_count
  FROM (
    SELECT popularity_rank, count(*) AS count, count(CASE WHEN age < $age + 3 THEN 1 END) AS recent_count
    FROM $purchases AS p WHERE age >= $age GROUP BY customer_code, popularity_rank
  ) AS buyers
  GROUP BY popularity_rank
) AS s ON s.popularity_rank = k.popularity_rank
LEFT JOIN (
  SELECT $per, count(*) AS basket_count FROM $visits AS v WHERE age BETWEEN $age AND $age + 2 GROUP BY $per
) AS g ON $same_group
