-- Decode the frequent pairs of the pair pass to the item codes of the holdout split.
SELECT least(a.item, b.item) AS a, greatest(a.item, b.item) AS b, p.count
FROM $frequent AS p
JOIN $items AS a ON a.code = p.i1
JOIN $items AS b ON b.code = p.i2
