-- Each itemset of a level with its perfect extensions, or NULL if it has none.
SELECT f.*, e.implied_items
FROM $level AS f
LEFT JOIN $perfect_extensions AS e ON e.id = f.id
