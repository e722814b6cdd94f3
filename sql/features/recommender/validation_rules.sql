-- The rules that match each validation case, as if its basket had not been in the training data. That basket is in the
-- weighted count of each rule that leads to its hidden item, so subtract it there and rank the rules again.
SELECT case_id, popularity_rank, smoothed_confidence, rarity, rank
FROM (
  SELECT case_id, popularity_rank, smoothed_confidence * remaining AS smoothed_confidence, rarity,
    row_number() OVER (PARTITION BY case_id, member ORDER BY score * remaining DESC, popularity_rank ASC) AS rank
  FROM (
    SELECT m.case_id, m.member, c.popularity_rank, r.smoothed_confidence, r.rarity, r.score,
      CASE WHEN c.popularity_rank <> m.hidden THEN 1
        WHEN r.count > $min_count THEN 1 - m.basket_weight / r.excess END AS remaining
    FROM (SELECT case_id, hidden, basket_weight, unnest(items) AS member FROM $cases AS t) AS m
    JOIN $catalog AS a ON a.popularity_rank = m.member
    JOIN $rules AS r ON r.antecedent = a.code
    JOIN $catalog AS c ON c.code = r.consequent
  ) AS matching_rules
  WHERE remaining > 0
) AS ranked
WHERE rank <= $top
