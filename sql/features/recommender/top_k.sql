-- Decode the sort keys of scores.sql to popularity rank and score.
SELECT
  cart,
  CAST(rank AS INT) AS rank,
  CAST($radix - sort_key % $radix AS INT) AS popularity_rank,
  (sort_key - sort_key % $radix) // $radix / CAST(4294967296 AS DOUBLE) AS score
FROM $sort_keys AS m
