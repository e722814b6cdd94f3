-- The categories in item numbers, for both sides. An item with no category has its own, which its two numbers share.
SELECT as_label(CAST(i.item_number + side AS TEXT)) AS code,
  as_label(coalesce('category ' || c.name, 'item ' || CAST(i.item_number AS TEXT))) AS name
FROM $item_numbers AS i
LEFT JOIN $categories AS c ON c.code = as_label(CAST(i.item AS TEXT))
CROSS JOIN (SELECT 0 AS side UNION ALL SELECT 1) AS sides
