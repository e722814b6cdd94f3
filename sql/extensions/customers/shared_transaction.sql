-- Returns a row if a transaction has two distinct customers. They are compared as text, to support every type.
SELECT 1 AS is_shared
FROM $transaction_items AS l
WHERE $has_tid
GROUP BY $basket
HAVING min(text_key(CAST(customer AS TEXT))) <> max(text_key(CAST(customer AS TEXT)))
LIMIT 1
