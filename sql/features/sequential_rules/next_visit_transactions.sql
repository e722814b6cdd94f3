-- Transaction items where the window is the next visit: a visit's items, and those of the next visit.
SELECT $output_columns, nullif(number, 0) AS item
FROM (
  SELECT *, unnest(list_concat(items, list_map(consequent_items, y -> y + 1))) AS number
  FROM (
    SELECT $keys, items, list_filter_by(next_items, x -> x > 0 AND ($repeats OR NOT list_includes(items, x))) AS consequent_items
    FROM $visits AS v
    WHERE next_items IS NOT NULL
  ) AS visit_pairs
) AS transaction_items
