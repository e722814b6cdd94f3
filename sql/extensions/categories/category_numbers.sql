-- Number the category of each item code. An item with no category gets a number of its own.
SELECT i.code,
  dense_rank() OVER (ORDER BY c.name ASC, CASE WHEN c.name IS NULL THEN i.code END ASC) AS category_number
FROM $items AS i
LEFT JOIN $categories AS c ON c.code = as_label(CAST(i.item AS TEXT))
