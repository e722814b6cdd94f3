-- For each parent of this pass, the ids of the two itemsets that it was joined from.
SELECT f.id, f.parent, f.sibling
FROM $level AS f
SEMI JOIN $parents AS p ON p.id = f.id
