-- Add the `_label` column of one item column.
SELECT r.*, $label_column FROM $rows AS r LEFT JOIN $labels AS t ON t.value = $column
