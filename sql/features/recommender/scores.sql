-- Sum the candidate scores per cart and item. Enough popular items to fill the list are added with weight 0, and the
-- cart's own items with weight -Infinity, which excludes them. `sort_key` orders by score and then by popularity: it is
-- the score in units of 2^-32 times `radix`, plus the inverted rank.
SELECT cart, CAST(sum(weight) * 4294967296 AS BIGINT) * $radix + ($radix - popularity_rank) AS sort_key
FROM (
  SELECT cart, popularity_rank, weight FROM $candidate_scores AS o
  UNION ALL
  SELECT cart, CAST(popularity_rank AS INT), CAST(0 AS DOUBLE)
  FROM (
    SELECT cart,
      series(min_popularity_rank, least(min_popularity_rank + list_size(items) + $top - 1, max_popularity_rank)) AS popularity_rank
    FROM $carts AS c
    WHERE min_popularity_rank IS NOT NULL
  ) AS popular_items
  UNION ALL
  SELECT cart, unnest(items), CAST('-Infinity' AS DOUBLE) FROM $carts AS c
) AS candidate_scores
GROUP BY cart, popularity_rank
HAVING sum(weight) >= 0
