-- Each pair once. Codes ascend with frequency, so i1 has fewer customers.
SELECT DISTINCT least(antecedent, consequent) AS i1, greatest(antecedent, consequent) AS i2 FROM $pairs AS p
