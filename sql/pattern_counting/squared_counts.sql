-- For the prefixes of a level that are full patterns: the sums of each customer's count and of its square.
-- Each basket of a negative class is a customer with a count of 1.
SELECT prefix, sum(count) AS count_sum, sum(CASE WHEN class < 0 THEN count ELSE count * count END) AS square_sum
FROM (
  SELECT l.prefix, l.word >> 32 AS class, CAST(sum(bits_set(l.bits)) AS BIGINT) AS count
  FROM $level AS l
  SEMI JOIN $patterns AS p ON p.prefix = l.prefix
  GROUP BY l.prefix, l.word >> 32
) AS customer_counts
GROUP BY prefix
