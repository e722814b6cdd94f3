-- Each item of a cart contributes the weights of its rules to their consequents.
SELECT m.cart, r.consequent AS popularity_rank, r.weight
FROM (SELECT cart, unnest(items) AS member FROM $carts AS c) AS m
JOIN $rules AS r ON r.antecedent = m.member
