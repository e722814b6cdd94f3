-- Add to `partial_bound` an upper bound for the item at `item_index` in `count` transactions: the minimum of
-- its total gain, `count` times its maximum gain, and the Cauchy-Schwarz bound.
SELECT $columns,
  $partial_bound + coalesce(least(g.total_gain, r.count * g.max_gain, sqrt(r.count * g.squared_gain)), 0) AS upper_bound
FROM $rows AS r
LEFT JOIN $gains AS g ON g.item = list_at($items, $item_index) AND $same_group
