-- The recommender's table: its pair rules, and for each product a row with a NULL antecedent and the product's count.
SELECT $per, a.item AS antecedent, c.item AS consequent, $weight AS weight,
  r.count, a.count AS antecedent_count, c.count AS consequent_count, a.n
FROM $rules AS r
JOIN $items AS a ON a.code = r.antecedent
JOIN $items AS c ON c.code = r.consequent
UNION ALL
SELECT $per, NULL, item, 0, count, n, count, n FROM $items AS a WHERE is_product
