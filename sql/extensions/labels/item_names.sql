-- Each item of a result column, with its name from the `_label` column.
SELECT DISTINCT CAST($items AS TEXT) AS item, CAST($names AS TEXT) AS name FROM $result AS r
