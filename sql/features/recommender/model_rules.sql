-- A recommender's rules, with items encoded as popularity ranks.
SELECT a.popularity_rank AS antecedent, c.popularity_rank AS consequent, m.weight
FROM $model AS m
JOIN $catalog AS a ON a.item = m.antecedent AND $antecedent_in_group
JOIN $catalog AS c ON c.item = m.consequent AND $consequent_in_group
