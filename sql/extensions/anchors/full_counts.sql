-- Itemsets with an anchor already have their full count. The others take it from the recount in `counts`.
SELECT $per, itemset, length, count, n FROM $itemsets AS i WHERE $has_anchor
UNION ALL
SELECT $per, items, length, count, n FROM $patterns AS p JOIN $counts AS c ON c.pattern = p.rowid
