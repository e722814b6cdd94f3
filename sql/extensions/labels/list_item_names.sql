-- Each item of a list column, with its name from the same index of the `_label` column.
SELECT DISTINCT CAST(list_at(items, item_index) AS TEXT) AS item, CAST(list_at(names, item_index) AS TEXT) AS name
FROM (SELECT $items AS items, $names AS names, series(1, list_size($items)) AS item_index FROM $result AS r) AS indexed
