-- Join each row to the aggregate of its full itemset.
SELECT r.*, $column
FROM $rows AS r
JOIN $patterns AS p ON p.itemset_key = r.itemset_key AND $same_group
JOIN $aggregates AS f ON f.pattern = p.rowid
