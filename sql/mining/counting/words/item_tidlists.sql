-- One row per basket and item, for pack_words.sql.
SELECT unnest(items) AS itemset, 0 AS exponent, id AS basket
FROM $baskets AS b
