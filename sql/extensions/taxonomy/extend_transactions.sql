-- Each transaction item, plus one row for each of its ancestors.
SELECT $columns, $label AS item FROM $transaction_items AS l
UNION ALL
SELECT $columns, a.ancestor AS item FROM $transaction_items AS l JOIN $ancestors AS a ON a.label = $label
