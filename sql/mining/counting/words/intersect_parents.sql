-- The AprioriTid step on bitmaps: an itemset's bitmap is the AND of its parent's and its sibling's.
SELECT *
FROM (
  SELECT c.id AS itemset, p.block, $intersected_words
  FROM $bitmaps AS p
  JOIN $itemsets AS c ON c.parent = p.itemset
  JOIN $bitmaps AS q ON q.itemset = c.sibling AND q.block = p.block
) AS intersections
WHERE $any_bit <> 0
