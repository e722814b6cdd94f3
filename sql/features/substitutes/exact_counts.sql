-- Replace the estimated `expected_count` with the exact one.
SELECT p.antecedent, p.consequent, p.label_rank, p.count, p.z, p.basket_count, c.expected_count
FROM $pairs AS p
JOIN $counts AS c ON c.i1 = least(p.antecedent, p.consequent) AND c.i2 = greatest(p.antecedent, p.consequent)
