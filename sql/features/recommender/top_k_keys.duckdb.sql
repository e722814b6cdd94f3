-- The `top` sort keys of each cart, from a heap instead of a sort.
SELECT cart, unnest(sort_keys) AS sort_key, series(1, list_size(sort_keys)) AS rank
FROM (SELECT cart, max(sort_key, $top) AS sort_keys FROM $scores AS s GROUP BY cart) AS heaps
