-- Each requested customer in each group of the model.
SELECT * FROM (SELECT DISTINCT $per FROM $rows AS m) AS g CROSS JOIN $requested AS r
