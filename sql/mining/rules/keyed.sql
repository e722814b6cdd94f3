-- `item_keys` has a 64-bit hash of each item, and `key` is their XOR, so the key of a subset is one XOR away.
-- The caller verifies that the keys are unique, which makes lookups exact.
-- Items are hashed as text, because the hashes of some other types collide on ordinary data.
SELECT *, list_xor(item_keys) AS key
FROM (
  SELECT *, list_map(itemset, x -> text_key($salt || CAST(x AS TEXT))) AS item_keys FROM $itemsets AS i
) AS with_parts
