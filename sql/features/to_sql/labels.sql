-- The item for each key, for dialects that compare items by a binary key.
SELECT DISTINCT $item AS item_key, r.sqlmine_item AS label
FROM $source_rows AS r
