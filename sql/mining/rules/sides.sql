-- Each rule with its two sides and its four counts.
SELECT
  $per,
  a.itemset AS antecedent,
  c.itemset AS consequent,
  r.count,
  a.count AS antecedent_count,
  c.count AS consequent_count,
  a.n,
  r.length,
  r.itemset_key,
  a.key AS antecedent_key,
  a.item_keys AS antecedent_item_keys,
  r.consequent_key
FROM $rules AS r
JOIN $keyed AS a ON a.key = xor(r.itemset_key, r.consequent_key)
JOIN $keyed AS c ON c.key = r.consequent_key
