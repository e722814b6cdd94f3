-- The rows of the baskets that contain an item more than once.
SELECT $basket, list_at(items, item_index) AS code, list_at(amounts, item_index) AS value
FROM (SELECT *, series(1, list_size(items)) AS item_index FROM $baskets AS b WHERE has_duplicates) AS positions
