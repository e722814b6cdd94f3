-- The join step of apriori-gen. L_(k-1) has each itemset's items in ascending order in the columns i1, i2, ...
-- Two itemsets that differ only in their last item give one candidate: 1 2 3 and 1 2 4 give 1 2 3 4.
SELECT $p_items, $q_last AS $new_item
FROM $frequent AS p
JOIN $frequent AS q ON $same_prefix AND $p_last < $q_last
