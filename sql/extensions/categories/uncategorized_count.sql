-- The number of distinct items with no category.
SELECT count(DISTINCT i.item)
FROM $items AS i
ANTI JOIN $categories AS c ON c.code = as_label(CAST(i.item AS TEXT))
