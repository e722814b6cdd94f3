-- For each first item: the second items of its pairs, and a 64-bit signature of them.
SELECT i1, item_set($extension_item) AS extension_items, bit_or(bit_at(i2 & 63)) AS signature, count(*) AS item_count
FROM $pairs AS p
GROUP BY i1
