-- The itemsets of each first item. `itemset_items` lists the second item of each, then the third, and so on.
SELECT i1, list(id) AS ids, list_concat($item_lists) AS itemset_items
FROM $itemsets AS c
GROUP BY i1
