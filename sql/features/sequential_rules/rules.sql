-- An itemset with both antecedent and consequent items is one rule. The columns are those of any candidate rule.
SELECT
  $per,
  a.itemset AS antecedent,
  c.itemset AS consequent,
  w.count,
  a.count AS antecedent_count,
  c.count AS consequent_count,
  a.n,
  w.length,
  w.key AS itemset_key,
  a.key AS antecedent_key,
  a.item_keys AS antecedent_item_keys,
  c.key AS consequent_key
FROM (
  SELECT *, list_filter_by(itemset, x -> x % 2 = 0) AS antecedent FROM $keyed AS k WHERE length >= $min_length AND $predicate
) AS w
JOIN $keyed AS a ON a.itemset = w.antecedent AND $same_group
JOIN $keyed AS c ON c.key = xor(w.key, a.key)
WHERE a.length < w.length
