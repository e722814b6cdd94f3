-- The number of rules that each group tests: all splits of its frequent itemsets that satisfy the constraints,
-- of any confidence. A split is the bit mask of the consequent. Itemsets with equal constraint masks
-- are counted together.
SELECT $per, CAST(sum(itemset_count) AS DOUBLE) AS tested
FROM (
  SELECT *, series(1, CAST(bit_at(length) AS BIGINT) - 2) AS split
  FROM (
    SELECT $per, length, antecedent_required, consequent_required, antecedent_excluded, consequent_excluded,
      count(*) AS itemset_count
    FROM (
      SELECT
        $per,
        length,
        sum(CASE WHEN $antecedent_contains THEN item_bit ELSE 0 END) AS antecedent_required,
        sum(CASE WHEN $consequent_contains THEN item_bit ELSE 0 END) AS consequent_required,
        sum(CASE WHEN $antecedent_only THEN 0 ELSE item_bit END) AS antecedent_excluded,
        sum(CASE WHEN $consequent_only THEN 0 ELSE item_bit END) AS consequent_excluded
      FROM (
        SELECT $per, key, length, list_at(itemset, item_index) AS item,
          CAST(bit_at(item_index - 1) AS BIGINT) AS item_bit
        FROM (
          SELECT $per, key, length, itemset, series(1, length) AS item_index
          FROM $keyed AS k
          WHERE length >= $min_length AND $predicate
        ) AS indexed
      ) AS members
      GROUP BY $per, key, length
    ) AS itemset_masks
    GROUP BY $per, length, antecedent_required, consequent_required, antecedent_excluded, consequent_excluded
  ) AS distinct_masks
) AS splits
WHERE bits_set(split) BETWEEN length - $max_antecedent AND $max_consequent
  AND (split & CAST(consequent_required AS BIGINT)) <> 0
  AND (split & CAST(consequent_excluded AS BIGINT)) = 0
  AND (split & CAST(antecedent_required AS BIGINT)) <> antecedent_required
  AND (split & CAST(antecedent_excluded AS BIGINT)) = antecedent_excluded
GROUP BY $per
