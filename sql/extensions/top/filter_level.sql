-- The itemsets of a level that reach their group's raised threshold, with that threshold as `min_count`.
SELECT f.id, f.grp, $items, f.key, f.count, g.min_count, f.parent, f.implied
FROM $level AS f
JOIN $groups AS g ON g.grp = f.grp
WHERE f.count >= g.min_count
