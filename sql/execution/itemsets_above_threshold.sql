-- The itemsets of a result that reach the support threshold of its `.rules()`.
SELECT $per, itemset, length, count, n
FROM $itemsets AS i
WHERE count >= $min_count AND CAST(count AS DOUBLE) / n >= $min_support
