-- The tidset of each item, with the item's total amount in each word.
SELECT root, code, word, $total AS amount
FROM $members AS m
GROUP BY root, code, word
