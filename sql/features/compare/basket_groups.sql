-- Each basket with its group's number, as `class`.
SELECT b.*, g.class
FROM (SELECT DISTINCT $basket FROM $transaction_items AS l) AS b
JOIN $groups AS g ON $same_group
