-- Support counting as a grouped join of each first item's itemsets with its bitmaps.
-- The smaller side builds the hash table.
SELECT unnest(counted)
FROM (
  SELECT unnest(call_function($function, (bitmaps, ids, itemset_items, $min_count))) AS counted
  FROM $probe_side AS s
  JOIN $build_side AS h ON h.i1 = s.i1
  WHERE octet_length(bitmaps) > 0
) AS counts
