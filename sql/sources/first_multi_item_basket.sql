-- Returns a row if any transaction has two distinct items.
SELECT 1
FROM $items AS l
WHERE $has_tid
GROUP BY $tids
HAVING min(item) <> max(item)
LIMIT 1
