-- Each customer's products as of `age` visits before the end. A purchase counts `decay` times less with each later
-- visit. The terms are multiples of `unit`, so their sum is exact in any order.
SELECT h.customer_code, h.popularity_rank, h.count,
  ceil(h.decayed_count * power(s.repeat_rate, $repeat_exponent)) * $unit AS weight
FROM (
  SELECT customer_code, popularity_rank, count(*) AS count,
    sum(ceil(power($decay, least(age - $age, 1000)) / $unit)) AS decayed_count
  FROM $purchases AS p WHERE age >= $age GROUP BY customer_code, popularity_rank
) AS h
JOIN $statistics AS s ON s.popularity_rank = h.popularity_rank
