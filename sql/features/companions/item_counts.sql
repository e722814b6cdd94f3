-- Each item with its support count and the basket count of its group.
SELECT $per, i.code, i.label_rank, i.item, s.count, i.min_count, g.n
FROM $items AS i
JOIN $frequent_items AS s ON s.i1 = i.code
JOIN $groups AS g ON g.grp = i.grp
