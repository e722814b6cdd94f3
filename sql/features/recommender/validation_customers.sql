-- A pseudo-random sample of the customers with two or more visits, each as an empty cart. `target_count` is the size
-- of the last basket.
SELECT * FROM (
  SELECT v.customer_code AS cart, v.customer_code, no_codes() AS items, t.target_count,
    g.min_popularity_rank, g.max_popularity_rank, row_number() OVER (ORDER BY $random_key, v.customer_code) AS sample_rank
  FROM $visits AS v
  JOIN (SELECT customer_code, count(*) AS target_count FROM $purchases AS p WHERE age = 0 GROUP BY customer_code) AS t
    ON t.customer_code = v.customer_code
  JOIN (
    SELECT $per, min(popularity_rank) AS min_popularity_rank, max(popularity_rank) AS max_popularity_rank
    FROM $catalog AS k WHERE count > 0 GROUP BY $per
  ) AS g ON $same_group
  WHERE v.age = 1
) AS customers
WHERE sample_rank <= $customer_count
