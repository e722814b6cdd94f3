-- A k-itemset yields k rules, one per index of the consequent. The other items are the antecedent, whose count is in
-- L_(k-1).
SELECT $antecedent, s.consequent AS consequent, s.count AS count, a.count AS antecedent_count
FROM (
  SELECT $other_items, $indexed_item AS consequent, f.count AS count
  FROM $frequent AS f
  CROSS JOIN $item_indexes AS p
) AS s
JOIN $antecedents AS a ON $same_items
