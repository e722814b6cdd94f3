-- One row per pattern and item.
SELECT rowid AS pattern, $per, unnest(items) AS item
FROM $patterns AS p
