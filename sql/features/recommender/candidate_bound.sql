-- The total number of items in all carts, and the maximum number of rules per antecedent.
SELECT
  (SELECT sum(list_size(items)) FROM $carts AS c) AS item_count,
  (SELECT max(rule_count)
    FROM (SELECT count(*) AS rule_count FROM $rules AS r GROUP BY antecedent) AS r) AS max_rule_count
