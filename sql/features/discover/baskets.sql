-- One row per basket: its item codes, and `key`, the XOR of their hashes.
SELECT grp, list_dedupe(codes) AS items, list_size(codes) AS line_count, key, customer
FROM (
  SELECT min(i.grp) AS grp, array_agg(i.code) AS codes, bit_xor(i.key) AS key, min($customer) AS customer
  FROM $transaction_items AS l
  JOIN $items AS i ON i.item = l.item AND $same_group
  WHERE $has_tid
  GROUP BY $basket
) AS grouped
