-- The transaction items that may be frequent, with item codes in place of labels.
SELECT $basket_key, i.code
FROM $transaction_items AS l
JOIN (SELECT grp, item, $code AS code FROM $items AS i) AS i ON $same_item
WHERE $has_tid
