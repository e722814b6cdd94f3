-- The tidsets of the items that end a prefix of the next level.
SELECT i.*
FROM $items AS i
SEMI JOIN $prefixes AS p ON p.code = i.code
