-- Each member of a basket or projection with its value. Rows with equal members contain the same patterns, so they are
-- merged under one `word`, the hash of the members.
SELECT root, code, word, list_at(amounts, list_index_of(items, code)) AS value
FROM (
  SELECT root, word, items, amounts, unnest(members) AS code
  FROM (SELECT root, members, items, amounts, $word AS word FROM $rows AS r) AS r
) AS members
