-- The popularity weights of a recommender's table, with items encoded as popularity ranks.
SELECT k.popularity_rank, m.weight
FROM $model AS m
JOIN $catalog AS k ON k.item = m.consequent AND $item_in_group
WHERE m.antecedent IS NULL
