-- The row count of each item. A basket may contain duplicates, so this is an upper bound on the support count.
-- It suffices to drop infrequent items, and is far cheaper than count(DISTINCT tid).
SELECT $grp AS grp, item, count($tid) AS occurrences, count(*) AS row_count
FROM $transaction_items AS l
GROUP BY $item_key
