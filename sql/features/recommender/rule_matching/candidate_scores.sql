-- One row for each rule and consequent item. Among the rows of an item, `sort_key` 1 is the best.
SELECT *, row_number() OVER (
  PARTITION BY $per, item ORDER BY confidence DESC, lift DESC, list_size(antecedent) ASC, antecedent ASC
) AS sort_key
FROM (
  SELECT p.rowid AS pattern, $rule_per, r.antecedent, r.confidence, r.lift, unnest(r.consequent) AS item
  FROM $rules AS r
  JOIN $patterns AS p ON p.items = r.antecedent AND $same_group
) AS candidates
