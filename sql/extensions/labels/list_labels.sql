-- For each list of items, the list of their names in the same order. The code replaces a missing name.
SELECT m.value, list_in_order(coalesce(n.name, m.code), m.item_index) AS label
FROM (
  SELECT value, item_index, as_label(CAST(list_at(value, item_index) AS TEXT)) AS code
  FROM (SELECT value, series(1, list_size(value)) AS item_index FROM $values AS v) AS indexed
) AS m
LEFT JOIN $names AS n ON n.code = m.code
GROUP BY m.value
