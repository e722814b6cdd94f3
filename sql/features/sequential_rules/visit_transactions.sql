-- Transaction items: a visit's items as antecedent items, and the items in its window as consequent items.
SELECT $columns
FROM (
  SELECT *, basket AS tid1, item_number AS item FROM $purchases AS p WHERE basket IS NOT NULL
  UNION ALL
  SELECT *, series(first_followed, last_followed), item_number + 1
  FROM $purchases AS p
  WHERE first_followed <= last_followed AND item_number IS NOT NULL
) AS transaction_items
