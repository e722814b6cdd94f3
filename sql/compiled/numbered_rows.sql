-- Number the baskets whose key is not a small integer.
SELECT b.basket, l.code
FROM $encoded_rows AS l
JOIN (SELECT rowid AS basket, * FROM $baskets AS b) AS b ON $same_key
