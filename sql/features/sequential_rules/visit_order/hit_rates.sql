-- `rate` is the probability that a given visit counts and has the consequent in its window, if `frequency` of the
-- customer's n - 1 other visits contain it. A window of w visits misses them with the hypergeometric probability
-- prod((n - j - w) / (n - j)) for j = 1..frequency. Rates are multiples of 2^-40, so that their sums are exact.
SELECT customer, frequency, rate,
  coalesce(lag(rate) OVER (PARTITION BY customer ORDER BY frequency ASC), 0) AS previous_rate
FROM (
  SELECT customer, frequency,
    sum(floor(window_count * (1 - exp(greatest(log_miss, -50))) / n * 1099511627776 + 0.5)) / CAST(1099511627776 AS DOUBLE) AS rate
  FROM (
    SELECT *, sum(
      CASE WHEN n - frequency > window_size THEN ln(1 - CAST(window_size AS DOUBLE) / (n - frequency)) ELSE -50 END
    ) OVER (PARTITION BY customer, window_size ORDER BY frequency ASC) AS log_miss
    FROM (
      SELECT w.*, series(1, f.max_frequency) AS frequency
      FROM (
        SELECT customer, window_size, visit_count AS n, count(*) AS window_count
        FROM $visits AS v
        WHERE window_size > 0
        GROUP BY customer, window_size, visit_count
      ) AS w
      JOIN (SELECT customer, max(weight) AS max_frequency FROM $frequencies AS f GROUP BY customer) AS f
        ON f.customer = w.customer
    ) AS factors
  ) AS products
  GROUP BY customer, frequency
) AS rates
