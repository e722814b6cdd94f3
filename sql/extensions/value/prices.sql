-- Each item's value and row count. `is_fixed` is true if all its rows have the same value.
SELECT $per, 0 AS tid1, item, min(value) AS value, count(*) AS occurrences,
  min(coalesce(value, 0)) = max(coalesce(value, 0)) AS is_fixed
FROM $transaction_items AS l
WHERE item IS NOT NULL AND $has_tid
GROUP BY $per, item
