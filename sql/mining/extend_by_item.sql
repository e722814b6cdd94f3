-- L_(k-1) x L_1: each itemset with each item of a higher code, without pruning. Brute force applies it to all
-- itemsets and items. `sibling` is the itemset that the Apriori join would use, or NULL if that is infrequent.
SELECT c.*, q.id AS sibling
FROM (
  SELECT
    p.grp,
    p.count,
    p.min_count,
    $items,
    s.i1 AS $new_item,
    xor(p.key, s.key) AS key,
    p.id AS parent,
    p.parent AS grandparent
  FROM $previous AS p
  JOIN $frequent_items AS s ON s.grp = p.grp AND s.i1 > $p_last
) AS c
LEFT JOIN $previous AS q ON q.parent = c.grandparent AND $q_last = $c_new_item
