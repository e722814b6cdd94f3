-- The paper's subset function finds the candidates in a basket with a hash tree, which looks up one item per level.
-- Here each level is a join. The first level finds the baskets that contain the first item of a candidate.
SELECT l.tid, l.item AS i1
FROM $transaction_items AS l
JOIN (SELECT DISTINCT c.i1 FROM $candidates AS c) AS c ON c.i1 = l.item
