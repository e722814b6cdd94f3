-- The patterns to count: each distinct itemset, and each of their items as a 1-itemset.
SELECT $per, items FROM $itemsets AS i
UNION
SELECT $per, [item] AS items FROM (SELECT $per, unnest(items) AS item FROM $itemsets AS i) AS members
