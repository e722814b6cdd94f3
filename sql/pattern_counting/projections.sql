-- The projection of a basket on a root: the items that the root's patterns use. Members keep the order of
-- `extension_items`, so equal projections are equal lists.
SELECT *
FROM (
  SELECT b.*, f.min_length, list_filter_by(f.extension_items, x -> list_includes(b.items, x)) AS members
  FROM (SELECT *, unnest(items) AS root FROM $baskets AS b) AS b
  JOIN $extension_items AS f ON f.root = b.root
) AS projections
WHERE list_size(members) >= min_length
