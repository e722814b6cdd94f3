-- The number of hypotheses in each group. `tested` is an expression of `item_count`.
SELECT $per, $tested AS tested
FROM (SELECT $per, CAST(count(DISTINCT item) AS DOUBLE) AS item_count FROM $transaction_items AS l GROUP BY $per) AS g
