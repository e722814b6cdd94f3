-- Pass 1: L_1. Every L_k has these columns, with the item columns i1 to ik.
SELECT
  CAST(i.code AS BIGINT) AS id,
  i.grp,
  i.code AS i1,
  item_key(i.code) AS key,  -- an itemset's key is the XOR of its items' keys
  c.count,
  i.min_count,
  i.grp AS parent,          -- the itemset without its last item
  FALSE AS implied          -- whether the last item is a perfect extension of the parent
FROM $items AS i
JOIN $counts AS c ON c.code = i.code
WHERE c.count >= $min_count
