-- A cell `x` that two notations parse differently, or NULL. $values has its parsed value under each notation.
SELECT min(x)
FROM $cells
WHERE least($values) <> greatest($values)
