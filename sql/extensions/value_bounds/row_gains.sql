-- Clamp values to a tiny positive number, so that sums are upper bounds even with negative values.
SELECT *, greatest(coalesce(CAST(value AS DOUBLE), 0), 1e-100) AS gain FROM $transaction_items AS l WHERE $has_tid
