-- Each distinct rule side, as item numbers and as decoded items.
SELECT side, list_in_order(i.item, i.item_number) AS items
FROM (
  SELECT side, unnest(side) AS number
  FROM (SELECT antecedent AS side FROM $rules AS r UNION SELECT consequent FROM $rules AS r) AS sides
) AS members
JOIN $item_numbers AS i ON i.item_number = members.number - members.number % 2
GROUP BY side
