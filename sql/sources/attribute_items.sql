-- One (tid, item) row for each distinct value of an attribute in a transaction.
SELECT $keys, as_label($prefix || $text) AS item
FROM (SELECT DISTINCT $basket_columns, $attribute FROM $source AS l WHERE $has_tid) AS l
WHERE $text <> ''
