-- The transaction items, with the group number `grp` in place of the `per` columns.
SELECT g.grp, $tids, l.item
FROM $transaction_items AS l
LEFT JOIN $groups AS g ON $same_group
