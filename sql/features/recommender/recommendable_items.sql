-- The distinct consequent items of a model in each group.
SELECT DISTINCT $per, item
FROM (SELECT $per, $item AS item FROM $model AS m) AS consequents
