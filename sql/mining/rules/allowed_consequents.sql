-- The rules of one_item_consequents.sql whose consequent item satisfies `predicate`.
SELECT s.*
FROM $one_item_consequents AS s
SEMI JOIN (
  SELECT key AS item_hash
  FROM (SELECT key, unnest(itemset) AS item FROM $keyed AS k WHERE length = 1) AS k
  WHERE $predicate
) AS allowed ON allowed.item_hash = s.i2
