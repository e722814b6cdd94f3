-- apriori/join.sql for the hybrid. A candidate also gets a hash key and the ids of the two joined itemsets:
-- `parent`, which is its (k-1)-prefix, and `sibling`. Rule consequents are extended by the same join.
SELECT
  $parent_columns,
  $items,
  $q_last AS $new_item,
  xor(p.key, item_key($q_last)) AS key,
  p.id AS parent,
  q.id AS sibling
FROM $parents AS p
JOIN $siblings AS q ON $same_prefix AND $p_last < $q_last
