-- The number of a result's items that have no name.
SELECT count(DISTINCT i.item) FROM $items AS i ANTI JOIN $names AS n ON n.code = as_label(i.item)
