-- Intersect the tidsets of a prefix's parent and last item, and add their amounts.
SELECT p.prefix, parent.word, parent.amount + item.amount AS amount
FROM $parents AS parent
JOIN $prefixes AS p ON p.parent = parent.prefix
JOIN $items AS item ON item.code = p.code AND item.word = parent.word
