-- All rows of the transactions that contain an anchor item.
SELECT l.*
FROM $transaction_items AS l
SEMI JOIN (SELECT $basket FROM $transaction_items AS l WHERE $has_anchor) AS a ON $same_basket
