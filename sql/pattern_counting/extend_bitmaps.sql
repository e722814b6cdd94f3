-- A prefix's bitmap is the AND of the bitmaps of its parent and its last item.
SELECT *
FROM (
  SELECT p.prefix, parent.word, parent.bits & item.bits AS bits
  FROM $parents AS parent
  JOIN $prefixes AS p ON p.parent = parent.prefix
  JOIN $items AS item ON item.code = p.code AND item.word = parent.word
) AS extended
WHERE bits <> 0
