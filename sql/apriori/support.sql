-- The input is C^k: one row per basket and candidate contained in it. The candidates that reach min_count are L_k.
SELECT $h_items, count(*) AS count
FROM $tidlists AS h
GROUP BY $h_items
HAVING count(*) >= $min_count
