-- A cached block with only this run's items, under this run's codes. `codes` has -1 for each other item.
SELECT unnest(chunk)
FROM (
  SELECT unnest(call_function($function, (b.chunks, c.codes))) AS chunk
  FROM (SELECT list(baskets) AS chunks FROM $block AS b) AS b
  CROSS JOIN (
    SELECT list(coalesce(CAST(i.code AS BIGINT), -1) ORDER BY c.code ASC) AS codes
    FROM $cached_items AS c
    LEFT JOIN $items AS i ON i.item = c.item
  ) AS c
) AS recoded
