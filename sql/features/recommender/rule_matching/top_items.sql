-- Rank the items that are not in each cart by their best matching rule.
SELECT *
FROM (
  SELECT $candidate_per, $best_tids, o.item, o.confidence, o.lift, o.antecedent,
    row_number() OVER (
      PARTITION BY $candidate_per, $best_tids ORDER BY o.confidence DESC, o.lift DESC, o.item ASC
    ) AS rank
  FROM (
    SELECT $cart, o.item, min(o.sort_key) AS sort_key
    FROM $matches AS m
    JOIN $candidate_scores AS o ON o.pattern = m.pattern
    GROUP BY $cart, o.item
  ) AS best
  JOIN $candidate_scores AS o ON o.item = best.item AND o.sort_key = best.sort_key AND $same_candidate_group
  ANTI JOIN $transaction_items AS l ON l.item = best.item AND $same_basket AND $same_cart_group
) AS ranked
WHERE rank <= $top
