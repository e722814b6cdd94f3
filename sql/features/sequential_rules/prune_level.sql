-- Retain the itemsets of a level that can be a rule or a subset of one. A one-sided itemset qualifies only if it is
-- frequent together with an item of the other side. That then holds for each of its subsets, which this level can test.
WITH members AS (
  SELECT id, subset_key, is_consequent, sum(is_consequent) OVER (PARTITION BY id) AS consequent_size
  FROM (
    SELECT f.id, xor(f.key, item_key(f.code)) AS subset_key, i.item % 2 AS is_consequent
    FROM (SELECT id, key, unnest([$codes]) AS code FROM $level AS f) AS f
    JOIN $items AS i ON i.code = f.code
  ) AS members
)
SELECT f.*
FROM $level AS f
ANTI JOIN (
  SELECT id FROM members WHERE consequent_size > $max_consequent OR $k - consequent_size > $max_antecedent
  UNION ALL
  SELECT m.id
  FROM members AS m
  ANTI JOIN (
    SELECT subset_key FROM members WHERE consequent_size = CASE WHEN is_consequent = 1 THEN 1 ELSE $k - 1 END
  ) AS sides ON sides.subset_key = m.subset_key
  WHERE m.consequent_size IN (0, $k)
) AS pruned ON pruned.id = f.id
