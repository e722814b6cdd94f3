-- The product of the sides' weights, for each rule and each customer or visit with both sides. Suits many rules.
SELECT r.antecedent_id, r.consequent_id, a.weight * c.weight AS weight
FROM $antecedents AS a
JOIN $consequents AS c ON $same_key
JOIN $rules AS r ON r.antecedent_id = a.side AND r.consequent_id = c.side
