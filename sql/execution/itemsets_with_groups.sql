-- The itemsets, each with its group's columns and basket count.
SELECT $per, i.itemset, CAST(list_size(i.itemset) AS INT) AS length, i.count, g.n
FROM $itemsets AS i
JOIN $groups AS g ON g.grp = i.grp
