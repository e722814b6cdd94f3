-- The number of pattern items that have more rows than transactions, or an unknown transaction count.
SELECT count(*)
FROM (SELECT DISTINCT $per, item FROM (SELECT $per, unnest(items) AS item FROM $patterns AS p) AS m) AS m
ANTI JOIN (
  SELECT p.*
  FROM $prices AS p
  JOIN (SELECT * FROM $frequent AS f WHERE length = 1) AS f
    ON list_at(f.itemset, 1) = p.item AND f.count = p.occurrences AND $same_price_group
) AS p ON p.item = m.item AND $same_item_group
