-- A recommender's table with item counts and no rules. NULLIF gives a NULL of the items' type.
SELECT $groups, nullif(item, item) AS antecedent, item AS consequent, CAST(0 AS DOUBLE) AS weight, count(*) AS count
FROM (
  SELECT $per, item
  FROM (SELECT DISTINCT $basket, item FROM $transaction_items AS l WHERE $has_tid AND item IS NOT NULL AND $is_product) AS members
) AS occurrences
GROUP BY $groups, item
