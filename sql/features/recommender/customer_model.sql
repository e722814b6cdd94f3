-- The table of model.sql with a `customer` column. A product's row gets its popularity weight. Each customer has a row
-- per product bought, in which the antecedent's count is the customer's number of baskets.
SELECT $model_per, m.antecedent, m.consequent, CASE WHEN m.antecedent IS NULL THEN p.weight ELSE m.weight END AS weight,
  m.count, m.antecedent_count, m.consequent_count, m.n, NULL AS customer
FROM $model AS m
JOIN $catalog AS k ON k.item = m.consequent AND $same_group
JOIN $popularity AS p ON p.popularity_rank = k.popularity_rank
UNION ALL
SELECT $catalog_per, NULL, k.item, h.weight, h.count, c.visit_count, k.count, k.n, c.customer
FROM $history AS h
JOIN $catalog AS k ON k.popularity_rank = h.popularity_rank
JOIN (SELECT customer_code, customer, count(*) AS visit_count FROM $visits AS v GROUP BY customer_code, customer) AS c
  ON c.customer_code = h.customer_code
