-- The number of distinct items in each basket, including infrequent ones. Deduplicating short lists is twice as fast as
-- count(DISTINCT item). `key` is the item or a hash of its text.
SELECT $basket, CAST(list_size(list_dedupe(keys)) AS BIGINT) AS size
FROM (
  SELECT $basket, array_agg($key) AS keys
  FROM $transaction_items AS l
  WHERE $has_tid AND item IS NOT NULL
  GROUP BY $basket
) AS grouped
