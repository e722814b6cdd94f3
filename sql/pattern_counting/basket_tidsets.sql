-- The tidset of each item, with one single-bit word per basket.
SELECT rowid AS word, 1 AS bits, unnest(list_dedupe(items)) AS code
FROM $baskets AS b
