-- Each further level of the hash tree: extend a candidate prefix found in a basket by each item of that basket.
SELECT h.tid, $c_items
FROM $tidlists AS h
JOIN $transaction_items AS l ON l.tid = h.tid
JOIN (SELECT DISTINCT $c_items FROM $candidates AS c) AS c ON $same_prefix AND $c_last = l.item
