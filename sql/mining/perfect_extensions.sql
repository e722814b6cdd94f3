-- An item that occurs in every basket of an itemset is a perfect extension of that itemset and of its supersets.
-- The hybrid does not extend by such items. This lists them per itemset: its own, and those of its parent.
SELECT f.id, CASE
  WHEN own.items IS NULL THEN inherited.implied_items
  WHEN inherited.id IS NULL THEN own.items
  ELSE list_concat(inherited.implied_items, own.items)
END AS implied_items
FROM $extendable AS f
LEFT JOIN (
  SELECT parent, array_agg($last_item) AS items FROM $children AS c WHERE implied GROUP BY parent
) AS own ON own.parent = f.id
LEFT JOIN $inherited AS inherited ON inherited.id = f.parent
WHERE own.parent IS NOT NULL OR inherited.id IS NOT NULL
