-- The paper's simple algorithm: move any later item of the itemset into the consequent.
SELECT $items, m.i2 AS $new_item, r.key, r.count, r.length
FROM $rules AS r
JOIN $one_item_consequents AS m ON m.i1 = r.i1 AND m.i2 > $last_item
