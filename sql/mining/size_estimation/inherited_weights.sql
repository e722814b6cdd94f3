-- Each itemset inherits the replicate and the weight of its sampled parent.
SELECT f.*, s.replicate, s.weight
FROM $level AS f
JOIN $sample AS s ON s.id = f.parent
