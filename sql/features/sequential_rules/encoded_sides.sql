-- Each distinct antecedent or consequent of the rules, as items and as item numbers.
SELECT side, list_in_order(CAST(i.item_number + $item_offset AS INT), i.item_number) AS items
FROM (SELECT side, unnest(side) AS item FROM (SELECT DISTINCT $side AS side FROM $rules AS r) AS sides) AS members
JOIN $item_numbers AS i ON i.item = members.item
GROUP BY side
