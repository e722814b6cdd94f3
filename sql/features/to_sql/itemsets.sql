-- `itemsets` contains all lengths. The unused item columns of shorter itemsets are NULL.
SELECT $items, i.length AS length, i.count AS count, CAST(i.count AS DOUBLE) / b.n AS support
FROM $itemsets AS i
CROSS JOIN $baskets AS b
