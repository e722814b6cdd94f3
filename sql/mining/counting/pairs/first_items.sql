-- One row per basket and item in one range of codes. That item is the first item `a` of the basket's pairs.
-- The modulo in `folded` changes no value here. It gives DuckDB the column's range, which enables array aggregation.
SELECT $low + folded(item - $low, $span) AS a, items_after(items, item) AS items, weight
FROM (SELECT unnest(items) AS item, items, weight FROM $baskets AS b) AS basket_items
WHERE item >= $low AND item < $high AND $matches_stride
