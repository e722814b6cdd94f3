-- The row count of each item and the basket count of its group. A basket's first item identifies its group.
SELECT i.code, coalesce(c.row_count, 0) AS row_count,
  sum(coalesce(f.first_count, 0)) OVER (PARTITION BY $per) AS basket_count
FROM $items AS i
LEFT JOIN (
  SELECT code, count(*) AS row_count FROM (SELECT unnest(items) AS code FROM $baskets AS b) AS l GROUP BY code
) AS c ON c.code = i.code
LEFT JOIN (SELECT list_at(items, 1) AS code, count(*) AS first_count
  FROM $baskets AS b GROUP BY 1) AS f ON f.code = i.code
