-- Assign each itemset to one of several independent replicates of the sample. Its weight also accounts for
-- every subset of its parent's perfect extensions.
SELECT f.*, (item_key(f.key) >> 32) & ($replicate_count - 1) AS replicate,
  $replicate_count * power(CAST(2 AS DOUBLE), least(coalesce(list_size(e.implied_items), 0), 100)) AS weight
FROM $level AS f
LEFT JOIN $perfect_extensions AS e ON e.id = f.parent
