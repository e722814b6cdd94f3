-- AIS and SETM generate candidates during the scan: each frequent itemset in a basket, with each later item of
-- that basket. AIS only counts these rows; SETM stores them for the next pass.
SELECT h.tid, $h_items, l.item AS $new_item
FROM $tidlists AS h
JOIN $frequent AS f ON $is_frequent
JOIN $transaction_items AS l ON l.tid = h.tid AND l.item > $h_last
