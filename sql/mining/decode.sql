-- Decode item codes into sorted labels. An itemset with m perfect extensions represents 2^m itemsets with the same
-- count, one per subset of the extensions. Bit j of `subset_mask` is set if the subset contains extension j.
SELECT m.grp, list_in_order(i.item, i.label_rank) AS itemset, m.count
FROM (
  SELECT grp, pass, id, k, count, subset_mask, codes, implied_items,
    series(1, k + list_size(implied_items)) AS item_index
  FROM (
    SELECT *, list_size(codes) AS k, series(0, bit_at(list_size(implied_items)) - 1) AS subset_mask
    FROM $classes AS f
  ) AS subsets
) AS m
JOIN $items AS i ON i.code = CASE
  WHEN m.item_index <= m.k THEN list_at(m.codes, m.item_index)
  ELSE list_at(m.implied_items, m.item_index - m.k)
END
WHERE m.item_index <= m.k OR (m.subset_mask & bit_at(greatest(m.item_index - m.k - 1, 0))) <> 0
GROUP BY m.grp, m.pass, m.id, m.subset_mask, m.count
