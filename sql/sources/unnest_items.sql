-- Unnest item lists to one row per item. An empty list keeps one row, so its transaction is still counted.
SELECT $keys, $label AS item
FROM (SELECT $keys, unnest_or_null(item) AS item FROM $lists AS l) AS l
