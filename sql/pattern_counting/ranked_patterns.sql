-- The patterns whose items all occur in the source, each as an ascending list of ranks.
SELECT m.pattern, list_ascending(list(r.code)) AS ranks
FROM $members AS m
LEFT JOIN $ranks AS r ON r.item_code = m.code
GROUP BY m.pattern
HAVING count(r.code) = count(*)
