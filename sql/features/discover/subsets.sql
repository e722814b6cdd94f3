-- Every non-empty subset of every candidate. The bits of `mask` select the candidate's items.
SELECT bundle, grp AS per1, mask, full_mask, list_in_order(code, code) AS items
FROM (
  SELECT bundle, grp, mask, full_mask, list_at(items, item_index) AS code
  FROM (
    SELECT *, series(1, length) AS item_index
    FROM (
      SELECT *, series(1, full_mask) AS mask
      FROM (
        SELECT rowid AS bundle, grp, items, CAST(length AS INT) AS length,
          CAST(bit_at(length) AS BIGINT) - 1 AS full_mask
        FROM $candidates AS c
      ) AS candidates
    ) AS masks
  ) AS item_indexes
  WHERE (mask & CAST(bit_at(item_index - 1) AS BIGINT)) <> 0
) AS members
GROUP BY bundle, grp, mask, full_mask
