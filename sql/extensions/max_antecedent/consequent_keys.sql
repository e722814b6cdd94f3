-- The consequent is the full itemset minus the antecedent.
SELECT itemset_key, xor(itemset_key, antecedent_key) AS consequent_key, count, length FROM $antecedents AS a
