-- One row per basket and item: the input of the templates in apriori/.
SELECT DISTINCT r.sqlmine_tid AS tid, $item AS item
FROM $source_rows AS r
WHERE r.sqlmine_item IS NOT NULL
