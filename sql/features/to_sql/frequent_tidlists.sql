-- Keep the rows of `tidlists` whose itemset is frequent. A join with L_k is equivalent, but many warehouses evaluate a
-- CTE once per reference, and the window function avoids one reference.
SELECT $columns
FROM (SELECT $columns, count(*) OVER (PARTITION BY $h_items) AS count FROM $tidlists AS h) AS h
WHERE h.count >= $min_count
