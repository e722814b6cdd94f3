-- Sample the itemsets of a level so that their join has about `join_size` rows. The inclusion probability grows
-- with an itemset's number of later siblings, and its weight is divided by that probability.
SELECT id, replicate, weight / probability AS weight
FROM (
  SELECT *,
    least(1, $join_size * weight * later_siblings / sum(weight * later_siblings * later_siblings) OVER ())
      AS probability
  FROM (
    SELECT f.*, CAST(row_number() OVER (PARTITION BY parent ORDER BY $last_item DESC) - 1 AS DOUBLE) AS later_siblings
    FROM $weighted AS f
  ) AS ranked
  WHERE later_siblings > 0
) AS probabilities
WHERE (item_key(key) & 1048575) < probability * 1048576
