-- The candidates for each sampled customer's last basket, scored under each setting of one decay.
SELECT e.cart, s.setting, e.popularity_rank, CASE WHEN t.age = 0 THEN 1 ELSE 0 END AS is_target,
  e.history_weight * CASE WHEN s.repeat_exponent = 0 THEN 1 ELSE power(i.repeat_rate, s.repeat_exponent) END
    + s.popularity * i.recent_share AS score
FROM $evidence AS e
JOIN $statistics AS i ON i.popularity_rank = e.popularity_rank
LEFT JOIN (SELECT * FROM $purchases AS p WHERE age = 0) AS t
  ON t.customer_code = e.cart AND t.popularity_rank = e.popularity_rank
CROSS JOIN (SELECT * FROM $settings AS s WHERE decay = $decay) AS s
