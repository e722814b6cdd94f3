-- For each root: all items of its patterns, including the root, and the minimum length of those patterns.
SELECT root, array_agg(code) AS extension_items, min(min_length) AS min_length
FROM (SELECT root, code, min(pattern_length) AS min_length FROM $prefixes AS p GROUP BY root, code) AS members
GROUP BY root
