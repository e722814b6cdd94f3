-- For each candidate and block, the bit count of the AND of its parent and sibling. The AND is not stored,
-- because most candidates are infrequent.
SELECT c.id AS itemset, p.block, $bit_count AS bit_total
FROM $bitmaps AS p
JOIN $candidates AS c ON c.parent = p.itemset
JOIN $bitmaps AS q ON q.itemset = c.sibling AND q.block = p.block
