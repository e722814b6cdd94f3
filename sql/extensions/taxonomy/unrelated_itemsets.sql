-- Drop the itemsets whose last item is an ancestor or a descendant of another of their items.
SELECT f.*
FROM $frequent AS f
ANTI JOIN (
  SELECT a.code AS first_item, b.code AS second_item
  FROM (
    SELECT label AS first_item, ancestor AS second_item FROM $ancestors AS a
      UNION ALL SELECT ancestor, label FROM $ancestors AS a
  ) AS r
  JOIN $items AS a ON a.item = r.first_item
  JOIN $items AS b ON b.item = r.second_item AND b.grp = a.grp
) AS r ON r.second_item = $last_item AND r.first_item IN ($prefix_items)
