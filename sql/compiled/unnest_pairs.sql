-- The rows of count_pairs.sql as a row for each pair.
SELECT CAST(i1 AS BIGINT) AS parent, unnest(items) AS item, unnest(counts) AS count,
  unnest(weighted_counts) AS weighted_count
FROM $first_items AS f
