-- The frequent itemsets that satisfy min_length and the item constraints.
SELECT *, itemset AS itemset_key FROM $itemsets AS i WHERE length >= $min_length AND $predicate
