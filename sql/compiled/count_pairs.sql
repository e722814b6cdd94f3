-- Pass 2 in one block, and C^2: a row for each first item, with the items and counts of its pairs, and their bitmaps.
-- With no candidates, the function returns every pair that reaches min_count.
SELECT unnest(first_item)
FROM (
  SELECT unnest(call_function($function, (
    b.chunks,
    {
      'item_count': $item_count, 'min_count': $min_count, 'min_extensions': $min_extensions,
      'first_part': $first_part, 'part_count': $part_count, 'max_bytes': $max_bytes
    },
    [$length_weights],
    coalesce(c.pair_keys, [])
  ))) AS first_item
  FROM (SELECT list(baskets) AS chunks FROM $block AS b) AS b
  CROSS JOIN (SELECT list(CAST(i1 AS BIGINT) * 4294967296 + i2) AS pair_keys FROM $candidates AS c) AS c
) AS first_items
