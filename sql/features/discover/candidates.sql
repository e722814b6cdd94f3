-- Each seed pair extended by its best 0, 1, 2.. extension items.
SELECT DISTINCT s.grp, c.items, c.length
FROM (
  SELECT seed, length, list_in_order(code, code) AS items
  FROM (
    SELECT seed, code, series(item_rank, $max_length) AS length
    FROM (
      SELECT rowid AS seed, unnest([a, b]) AS code, 2 AS item_rank FROM $seeds AS s
      UNION ALL
      SELECT seed, code, CAST(item_rank AS INT) AS item_rank FROM $extensions AS a WHERE item_rank <= $max_length
    ) AS members
  ) AS prefixes
  GROUP BY seed, length
  HAVING count(*) = length
) AS c
JOIN $seeds AS s ON s.rowid = c.seed
WHERE c.length >= $min_length
