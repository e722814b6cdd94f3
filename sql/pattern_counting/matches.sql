-- Decode each word to the key of its basket.
SELECT w.pattern, $tids
FROM $words AS w
JOIN $baskets AS b ON b.rowid = w.word
