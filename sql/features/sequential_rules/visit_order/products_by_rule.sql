-- The rows of products_by_key.sql in another join order, which suits few rules for each antecedent.
SELECT r.antecedent_id, r.consequent_id, a.weight * c.weight AS weight
FROM $antecedents AS a
JOIN $rules AS r ON r.antecedent_id = a.side
JOIN $consequents AS c ON $same_key AND r.consequent_id = c.side
