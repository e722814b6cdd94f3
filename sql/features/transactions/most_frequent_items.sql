-- The items with the highest support counts, by name where they have one.
SELECT coalesce(n.name, CAST(s.item AS TEXT)) AS name, s.count
FROM (SELECT item, count FROM $supports AS s ORDER BY count DESC, item ASC LIMIT $limit) AS s
LEFT JOIN $names AS n ON n.code = CAST(s.item AS TEXT)
ORDER BY s.count DESC, s.item ASC
