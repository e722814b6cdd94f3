-- The fields of `CostStatistics`. The count of a prefix is at most that of its root.
SELECT
  (SELECT sum(row_count) FROM $item_counts AS s),
  (SELECT sum(CAST(list_size(items) AS DOUBLE) * list_size(items)) / sum(list_size(items)) FROM $baskets AS b),
  sum(s.row_count),
  sum(s.row_count * list_size(f.extension_items)),
  sum(s.row_count * p.prefix_count),
  sum(least(s.row_count, ceil(s.basket_count / 64.0)) * p.prefix_count)
FROM $extension_items AS f
JOIN $item_counts AS s ON s.code = f.root
LEFT JOIN (SELECT root, count(*) AS prefix_count FROM $tree AS t GROUP BY root) AS p ON p.root = f.root
