-- L_k from counts that are keyed by (parent, item): an itemset of L_(k-1) and one extension item.
SELECT
  $id AS id,
  p.grp,
  $items,
  n.item AS $new_item,
  xor(p.key, item_key(n.item)) AS key,
  n.count,
  p.min_count,
  p.id AS parent,
  n.count = p.count AS implied
FROM $counts AS n
JOIN $previous AS p ON p.id = n.parent
WHERE n.count >= p.min_count
