-- The itemsets of level `k` that are top-k candidates.
SELECT f.* FROM $level AS f SEMI JOIN $candidates AS r ON r.id = f.id AND r.length = $k
