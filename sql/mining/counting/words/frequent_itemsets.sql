-- L_k: the candidates whose weighted bit count reaches min_count. A bit has the weight 2^exponent.
SELECT c.id, c.grp, $items, c.key, n.count, c.min_count, c.parent, n.count = c.count AS implied, c.sibling
FROM $candidates AS c
JOIN (
  SELECT itemset, CAST(sum(bit_total * CAST(bit_at(block & 63) AS BIGINT)) AS BIGINT) AS count
  FROM $blocks AS b
  GROUP BY itemset
  HAVING sum(bit_total * CAST(bit_at(block & 63) AS BIGINT)) >= $min_count
) AS n ON n.itemset = c.id
WHERE n.count >= c.min_count
