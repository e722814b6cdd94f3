-- For a plan that starts after pass 3: an itemset's bitmap is the AND of the bitmaps of its pairs (i1, ij).
SELECT m.id AS itemset, h.block, $intersected_words
FROM (SELECT id, i1, unnest([$later_items]) AS i2 FROM $itemsets AS f) AS m
JOIN $pairs AS p ON p.i1 = m.i1 AND p.i2 = m.i2
JOIN $bitmaps AS h ON h.itemset = p.id
GROUP BY m.id, h.block
HAVING count(*) = $pairs_per_itemset
