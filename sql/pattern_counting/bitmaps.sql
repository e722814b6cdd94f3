-- The bitmap of each item: one bit per basket that contains it. Zero words have no row.
SELECT code, word, bit_or(bit_at(bit_index)) AS bits
FROM (SELECT word, bit_index, unnest(items) AS code FROM $baskets AS b) AS l
GROUP BY code, word
