-- Decode the last item of each counted itemset to its class.
SELECT n.id AS pattern, c.class, n.count
FROM $counts AS n
JOIN $class_codes AS c ON c.code = n.item
