-- Convert counts keyed by (i1, ..., ik) into counts keyed by (parent, item), for frequent_extensions.sql.
SELECT p.id AS parent, $last_item AS item, n.count
FROM $counts AS n
JOIN $previous AS p ON $same_prefix
