-- One pattern for all rows with the same items. The order of a pattern's items is irrelevant.
SELECT $per, itemset_key, min($items) AS items, min(count) AS count
FROM $rows AS r
GROUP BY $per, itemset_key
