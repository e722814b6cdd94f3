-- The rows whose items span several categories, or those whose items do not. An item with no category has its own.
SELECT r.*
FROM $rows AS r
SEMI JOIN (
  SELECT m.all_items
  FROM (
    SELECT all_items, unnest(all_items) AS item FROM (SELECT DISTINCT $items AS all_items FROM $rows AS r) AS itemsets
  ) AS m
  LEFT JOIN $categories AS c ON c.code = as_label(CAST(m.item AS TEXT))
  GROUP BY m.all_items
  HAVING (count(*) > 1 AND (count(c.name) < count(*) OR min(c.name) <> max(c.name))) = $is_cross
) AS matching ON matching.all_items = $items
