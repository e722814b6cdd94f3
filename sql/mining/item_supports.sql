-- An item's support count is its row count minus its duplicates. Only baskets with duplicates are unnested.
SELECT code, CAST(sum(delta) AS BIGINT) AS count
FROM (
  SELECT code, occurrences AS delta FROM $items AS i
  UNION ALL
  SELECT unnest(with_duplicates), -1 FROM $baskets AS b WHERE with_duplicates IS NOT NULL
  UNION ALL
  SELECT unnest(items), 1 FROM $baskets AS b WHERE with_duplicates IS NOT NULL
) AS deltas
GROUP BY code
