-- The design effect of each row's full itemset (side 0) or antecedent (side 1) in its group.
SELECT p.id, p.class, e.design_effect
FROM $patterns AS p
JOIN $effects AS e ON e.pattern = p.rowid
WHERE p.side = $side
