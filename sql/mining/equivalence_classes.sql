-- One row per class of itemsets with the same baskets: `codes` combined with any subset of `implied_items`.
SELECT $k AS pass, f.id, f.grp, f.count, $codes AS codes, $implied_items AS implied_items
FROM $level AS f
