-- The itemsets of a level that are in the sample.
SELECT f.*
FROM $level AS f
SEMI JOIN $sample AS s ON s.id = f.id
