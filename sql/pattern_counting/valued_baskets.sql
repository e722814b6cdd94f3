-- baskets.sql with a parallel list of the rows' values.
SELECT *, list_size(list_dedupe(items)) < list_size(items) AS has_duplicates
FROM (
  SELECT $basket, array_agg(code) AS items, array_agg(coalesce(value, 0)) AS amounts FROM $rows AS l GROUP BY $basket
) AS grouped
