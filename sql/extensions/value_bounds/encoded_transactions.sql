-- The transaction items that are frequent, with each item replaced by its code.
SELECT $columns, i.code AS item
FROM $transaction_items AS l
JOIN (SELECT g.*, i.item, i.code FROM $items AS i JOIN $groups AS g ON g.grp = i.grp) AS i
  ON i.item = l.item AND $same_group
