-- Assign each sampling unit (a customer, or else a basket) to the training set or the holdout set by one bit of a hash. The
-- hash depends on the basket's items, not on its tid, which in some sources is only a line number. Equal baskets are
-- numbered, so that each gets a different hash. A small group is not split: its baskets are in both sets.
WITH keyed AS (
  SELECT rowid AS id, grp, key, customer FROM $baskets AS b WHERE list_size(items) = line_count
  UNION ALL
  -- A duplicate item cancels out of the XOR, so the key is recomputed.
  SELECT l.id, l.grp, bit_xor(i.key), min(l.customer)
  FROM (SELECT rowid AS id, grp, customer, unnest(items) AS code
    FROM $baskets AS b WHERE list_size(items) < line_count) AS l
  JOIN $items AS i ON i.code = l.code
  GROUP BY l.id, l.grp
)
SELECT b.grp, b.items, CAST(list_size(b.items) AS INT) AS size, sampling_unit, $variate AS variate,
  sampling_unit % 2 <> 1 OR g.observed_baskets < $min_split_baskets AS is_training,
  sampling_unit % 2 = 1 OR g.observed_baskets < $min_split_baskets AS is_held_out
FROM $baskets AS b
JOIN $groups AS g ON g.grp = b.grp
JOIN (
  SELECT id, basket_hash, CASE WHEN customer IS NULL THEN basket_hash ELSE portable_hash(-customer_number) END AS sampling_unit
  FROM (
    SELECT *, portable_hash(key + duplicate_number) AS basket_hash
    FROM (
      SELECT *,
        row_number() OVER (PARTITION BY grp, key ORDER BY customer ASC NULLS LAST) AS duplicate_number,
        $customer_number AS customer_number
      FROM keyed
    ) AS numbered
  ) AS hashed
) AS buyers ON buyers.id = b.rowid
